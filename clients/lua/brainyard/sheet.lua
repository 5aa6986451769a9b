-- The values that the game last gave to its agents, or to its entities, and which of them are unsent.
local Blocks = require("brainyard.blocks")
local arrays = require("brainyard.arrays")
local encode = require("brainyard.encode")
local fields = require("brainyard.fields")

local bytes, concat, NULL = encode.bytes, table.concat, encode.null
local COLUMN = fields.column
local LISTS = { COLUMN.integers, COLUMN.numbers, COLUMN.booleans, COLUMN.values }
local REPLACED = {} -- An unsent cell that a bulk call has set since.

---A number, a boolean, a string, null, or else a table that holds the encoded value.
---@alias brainyard.Cell number|boolean|string|table

---@class brainyard.Row
---@field id string As a varint.
---@field known table<string, brainyard.Cell>

---@class brainyard.Unsent
---@field key string
---@field order brainyard.Row[]
---@field cells table<brainyard.Row, brainyard.Cell>

---@class brainyard.Sheet
---@field rows table<brainyard.Integer, brainyard.Row>
---@field blocks brainyard.Blocks
---@field private keys table<string, integer> How many rows know each.
---@field private unsent table<string|integer, brainyard.Unsent> By key, and in order.
---@field private nulls table<brainyard.Row, table<string, boolean>> True if set since the last sweep.
---@field private erased integer
local Sheet = {}
Sheet.__index = Sheet

---@return brainyard.Sheet
function Sheet.new()
  return setmetatable({ rows = {}, blocks = Blocks.new(), keys = {}, unsent = {}, nulls = {}, erased = 0 }, Sheet)
end

---Raises an error for a value that cannot be sent.
---@param value brainyard.Value
---@return brainyard.Cell
function Sheet.cell_of(value)
  local kind = type(value)
  if kind == "boolean" or (kind == "number" and value == value) then
    return value
  elseif kind == "string" then
    return encode.checked_text(value, "a value's text")
  end
  return (value == nil or value == NULL) and NULL or { encode.value(value) }
end

---@param id brainyard.Integer
---@return brainyard.Row
function Sheet:row(id)
  local row = self.rows[id] or { id = encode.varint(id), known = {} }
  self.rows[id] = row
  return row
end

---@param row brainyard.Row
---@param key string
---@param cell brainyard.Cell
---@param always? boolean
function Sheet:set(row, key, cell, always)
  local old = row.known[key]
  if old == nil then
    self.keys[key] = (self.keys[key] or encode.checked_text(key, "a key") and 0) + 1
  end
  if cell == NULL then
    self.nulls[row] = self.nulls[row] or {}
    self.nulls[row][key] = true
  end
  if not always and (old == cell or type(cell) == "table" and type(old) == "table" and old[1] == cell[1]) then
    return
  end
  row.known[key] = cell
  local column = self.unsent[key]
  if not column then
    column = { key = key, order = {}, cells = {} }
    self.unsent[key], self.unsent[#self.unsent + 1] = column, column
  end
  if column.cells[row] == nil then
    column.order[#column.order + 1] = row
  end
  column.cells[row] = cell
end

---@private
---@param row brainyard.Row
---@param key string
function Sheet:forget_key(row, key)
  if row.known[key] ~= nil then
    row.known[key], self.keys[key] = nil, self.keys[key] > 1 and self.keys[key] - 1 or nil
  end
end

---Has the next value of each key sent.
---@param row brainyard.Row
function Sheet:forget_keys(row)
  for key in pairs(row.known) do
    self:forget_key(row, key)
  end
end

---Forgets what `set` gave these keys. So any such value that the tick has is newer, and goes after the blocks.
---@param field integer
---@param ids brainyard.Id[]
---@param columns table<string, brainyard.Column>
function Sheet:set_many(field, ids, columns)
  local block = Blocks.block(field, ids, columns)
  if block.rows == 0 or not next(columns) then
    return
  end
  for key in pairs(columns) do
    local unsent = self.unsent[key]
    for _, id in ipairs((self.keys[key] or unsent) and arrays.unpack_ids(block.ids) or {}) do
      local row = self.rows[id]
      if row then
        self:forget_key(row, key)
        if unsent and unsent.cells[row] ~= nil then
          unsent.cells[row] = REPLACED
        end
      end
    end
  end
  self.blocks:add(block)
end

---@param id brainyard.Integer
function Sheet:erase(id)
  local row = self.rows[id]
  if not row then
    return
  end
  self:forget_keys(row)
  self.rows[id], self.nulls[row], self.erased = nil, nil, self.erased + 1
  for _, column in ipairs(self.unsent) do
    column.cells[row] = nil
    -- Agents that come and go during an outage must not pile up.
    if self.erased % 4096 == 0 then
      local order = {}
      for _, other in ipairs(column.order) do
        order[#order + 1] = column.cells[other] ~= nil and other or nil
      end
      column.order = order
    end
  end
end

---@param id brainyard.Integer
function Sheet:erase_if_all_sent(id)
  for _, column in ipairs(self.unsent) do
    if column.cells[self.rows[id] or false] ~= nil then
      return
    end
  end
  self:erase(id)
end

---@param cell brainyard.Cell
---@return string
local function value_of(cell)
  return type(cell) == "table" and cell[1] or encode.value(cell)
end

---@param cell brainyard.Cell
---@return integer list, string item
local function item_of(cell)
  if type(cell) == "number" then
    if cell % 1 == 0 and cell > -2 ^ 53 and cell < 2 ^ 53 then
      return COLUMN.integers, encode.zigzag(math.floor(cell))
    elseif cell > -2 ^ 53 and cell < 2 ^ 53 then
      return COLUMN.numbers, encode.double(cell)
    end
  elseif type(cell) == "boolean" then
    return COLUMN.booleans, cell and "\1" or "\0"
  end
  return COLUMN.values, bytes(COLUMN.values, value_of(cell))
end

---Appends the unsent values as Blocks: one for each key and kind of value.
---@param out string[]
---@param field integer
---@param name fun(text: string): integer
function Sheet:write_blocks(out, field, name)
  self.blocks:take(out, name)
  for _, column in ipairs(self.unsent) do
    local blocks, cells = {}, column.cells
    for _, row in ipairs(column.order) do
      if cells[row] ~= nil and cells[row] ~= REPLACED then
        local list, item = item_of(cells[row])
        local block = blocks[list] or { count = 0, ids = {}, items = {} }
        local count = block.count + 1
        blocks[list], block.count, block.ids[count], block.items[count] = block, count, row.id, item
      end
    end
    for _, list in ipairs(LISTS) do
      if blocks[list] then
        local ids, items = concat(blocks[list].ids), concat(blocks[list].items)
        local vars = encode.number(COLUMN.key, name(column.key))
          .. (list == COLUMN.values and items or bytes(list, items))
        out[#out + 1] = bytes(field, bytes(fields.block.ids, ids) .. bytes(fields.block.vars, vars))
      end
    end
  end
  self.unsent = {}
end

---The same as Vars, for a sheet of one row.
---@param out string[]
---@param field integer
---@param name fun(text: string): integer
function Sheet:write_vars(out, field, name)
  for _, column in ipairs(self.unsent) do
    local value = bytes(fields.var.value, value_of(column.cells[column.order[1]]))
    out[#out + 1] = bytes(field, encode.number(fields.var.key, name(column.key)) .. value)
  end
  self.unsent = {}
end

---Forgets the keys that have been null since the sweep before.
function Sheet:sweep()
  for row, keys in pairs(self.nulls) do
    for key, lately in pairs(keys) do
      if lately then
        keys[key] = false
      else
        keys[key] = nil
        if row.known[key] == NULL then
          self:forget_key(row, key)
        end
      end
    end
    self.nulls[row] = next(keys) and keys
  end
end

return Sheet
