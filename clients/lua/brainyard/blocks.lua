-- The bulk calls about agents, or about entities, that wait for the next tick.
local arrays = require("brainyard.arrays")
local column = require("brainyard.column")
local encode = require("brainyard.encode")
local fields = require("brainyard.fields")
local pieces = require("brainyard.pieces")

local bytes, concat, number = encode.bytes, table.concat, encode.number
local CHANGES, COLUMN = fields.changes, fields.column

---One bulk call. The first two columns of results are their ids and successes.
---@class brainyard.Block
---@field field integer Of Changes.
---@field rows integer
---@field size integer In bytes, as it was given.
---@field ids string
---@field columns brainyard.Packed[]
---@field name? string
---@field sets? string Its keys, if it sets variables.

---@class brainyard.Blocks
---@field private all brainyard.Block[]
---@field private removed table<brainyard.Integer, integer> How many blocks there were at its despawn or forget.
---@field private load integer Rows and removals.
---@field private most_rows integer The most that have been left after dropping replaced rows.
local Blocks = {
  ---With more, one call's tick could pass a server's default frame_bytes, which is final.
  most_call_bytes = 48 * 2 ^ 20,
}
Blocks.__index = Blocks

---@return brainyard.Blocks
function Blocks.new()
  return setmetatable({ all = {}, removed = {}, load = 0, most_rows = 0 }, Blocks)
end

---@param size integer
---@return integer size
local function checked_size(size)
  if size > Blocks.most_call_bytes then
    local most = Blocks.most_call_bytes / 2 ^ 20
    error(("a bulk call may hold %g MiB; spread its rows over several ticks"):format(most), 0)
  end
  return size
end

---@param block brainyard.Block
---@param key string
---@param given brainyard.Column
function Blocks.add_column(block, key, given)
  local packed = column.pack(key, given, block.rows)
  block.size = checked_size(block.size + #packed.data + #(packed.unset or "") + #(packed.texts or ""))
  block.columns[#block.columns + 1] = packed
end

---@param field integer
---@param ids brainyard.Id[]
---@param columns table<string, brainyard.Column>
---@return brainyard.Block
function Blocks.block(field, ids, columns)
  local block, keys = { field = field, ids = column.pack_ids(ids, "the ids"), columns = {} }, {}
  block.size, block.rows = checked_size(#block.ids), math.floor(#block.ids / 8)
  for key in pairs(type(columns) == "table" and columns or error("the columns must be a table by key", 0)) do
    keys[#keys + 1] = encode.checked_text(key, "a key")
  end
  table.sort(keys)
  for _, key in ipairs(keys) do
    Blocks.add_column(block, key, columns[key])
  end
  if field == CHANGES.columns or field == CHANGES.entities then
    block.sets = concat(keys, "\255") -- No key has that byte.
  end
  return block
end

---@param data string
---@param block brainyard.Block
---@param dropped integer[] Rows, in falling order.
---@return string
local function without(data, block, dropped)
  local size, kept, from = #data / block.rows, {}, 1
  for index = #dropped, 1, -1 do
    kept[#kept + 1], from = data:sub(from, (dropped[index] - 1) * size), dropped[index] * size + 1
  end
  return concat(kept) .. data:sub(from)
end

---Asks about the last row first.
---@param block brainyard.Block
---@param is_unwanted fun(id: brainyard.Integer): boolean?
local function drop(block, is_unwanted)
  local ids, dropped = arrays.unpack_ids(block.ids), {}
  for row = #ids, 1, -1 do
    if is_unwanted(ids[row]) then
      dropped[#dropped + 1] = row
    end
  end
  if dropped[1] then
    for _, packed in ipairs(block.columns) do
      packed.data = without(packed.data, block, dropped)
      packed.unset = packed.unset and without(packed.unset, block, dropped)
    end
    block.ids, block.rows = without(block.ids, block, dropped), block.rows - #dropped
  end
end

---@param out string[]
---@param field integer
---@param packed brainyard.Packed
---@param name fun(text: string): integer
local function write_column(out, field, packed, name)
  local start, unset = #out + 1, {}
  for row in (packed.unset or ""):gmatch("()\1") do
    unset[#unset + 1] = encode.varint(row - 1)
  end
  out[#out + 1] = number(COLUMN.key, name(packed.key)) .. number(COLUMN.width, packed.width)
    .. (packed.xyz and number(COLUMN.xyz, true) or "") .. (packed.texts or "")
    .. (unset[1] and bytes(COLUMN.unset, concat(unset)) or "")
  pieces.bytes(out, packed.list, packed.data)
  pieces.enclose(out, start, field)
end

---Appends that field of Changes.
---@param out string[]
---@param block brainyard.Block
---@param name fun(text: string): integer
function Blocks.write(out, block, name)
  if block.rows == 0 then
    return
  end
  local EVENTS, RESULTS, columns = fields.event_block, fields.result_block, block.columns
  local start, first, field = #out + 1, 1, fields.block.vars
  if block.field == CHANGES.event_blocks then
    out[#out + 1], field = number(EVENTS.name, name(block.name)), EVENTS.fields
    pieces.bytes(out, EVENTS.agents, block.ids)
  elseif block.field == CHANGES.result_blocks then
    local ids = arrays.unpack_ids(columns[1].data)
    for row, id in ipairs(ids) do
      ids[row] = encode.varint(id)
    end
    pieces.bytes(out, RESULTS.agents, block.ids)
    pieces.bytes(out, RESULTS.ids, concat(ids))
    pieces.bytes(out, RESULTS.successes, columns[2].data)
    first, field = 3, RESULTS.values
  else
    pieces.bytes(out, fields.block.fixed_ids, block.ids)
  end
  for index = first, #columns do
    write_column(out, field, columns[index], name)
  end
  pieces.enclose(out, start, block.field)
end

---@private
function Blocks:drop_removed()
  local removed = self.removed
  for index = 1, next(removed) and #self.all or 0 do
    drop(self.all[index], function(id) return (removed[id] or 0) >= index end)
  end
  self.removed = {}
end

---@private
function Blocks:drop_replaced()
  local later = {}
  for index = #self.all, 1, -1 do
    local block = self.all[index]
    if block.sets then
      local seen = later[block.sets] or {}
      later[block.sets] = seen
      drop(block, function(id)
        local is_replaced = seen[id]
        seen[id] = true
        return is_replaced
      end)
    end
  end
end

---Keeps frames from piling up while no tick can go. A game whose ticks do go soon stops paying for that.
---@private
---@param load integer
function Blocks:grow(load)
  self.load = self.load + load
  if self.load <= 1.5 * self.most_rows + 1024 then
    return
  end
  self:drop_removed()
  self:drop_replaced()
  local all = self.all
  self.all, self.load = {}, 0
  for _, block in ipairs(all) do
    self.all[#self.all + 1], self.load = block.rows > 0 and block or nil, self.load + block.rows
  end
  self.most_rows = math.max(self.most_rows, self.load)
end

---@param block brainyard.Block
function Blocks:add(block)
  self.all[#self.all + 1] = block
  self:grow(block.rows)
end

---@param id brainyard.Integer
function Blocks:remove(id)
  if self.all[1] then
    self.removed[id] = #self.all
    self:grow(1)
  end
end

---Appends those that set variables. The others have their places among the results and events.
---@param out string[]
---@param name fun(text: string): integer
function Blocks:take(out, name)
  self:drop_removed()
  for _, block in ipairs(self.all) do
    if block.sets then
      Blocks.write(out, block, name)
    end
  end
  self.all, self.load = {}, 0
end

return Blocks
