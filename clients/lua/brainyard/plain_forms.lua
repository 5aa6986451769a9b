-- Rewrites a tick for a server without the bulk forms. Ticks are kept in those forms, since the server that gets
-- one again may not be the one that got it first.
local arrays = require("brainyard.arrays")
local commands = require("brainyard.commands")
local decode = require("brainyard.decode")
local encode = require("brainyard.encode")
local fields = require("brainyard.fields")

local bytes, concat, number = encode.bytes, table.concat, encode.number
local CHANGES, COLUMN = fields.changes, fields.column

---@param column string
---@param rows integer
---@param names string[]
---@return string[] values A Value message for each row.
---@return string key
local function values_of(column, rows, names)
  local argument, values = decode.argument(column, names), {}
  for row = 1, rows do
    values[row] = encode.value(commands.value(argument, row))
  end
  for _, row in ipairs(decode.varints({ decode.message(column, COLUMN).unset })) do
    values[row + 1] = encode.value(nil)
  end
  return values, argument.key
end

---Each appends what takes the place of one field of Changes.
---@type table<integer, fun(out: string[], content: string, names: string[], field: integer)>
local WRITERS = {}

local function write_block(out, content, names, field)
  local block = decode.message(content, fields.block, { "vars" })
  if block.fixed_ids then
    local ids = arrays.unpack_ids(block.fixed_ids)
    for row, id in ipairs(ids) do
      ids[row] = encode.varint(id)
    end
    content = bytes(fields.block.ids, concat(ids))
    for _, column in ipairs(block.vars) do
      local has = decode.message(column, COLUMN)
      if has.fixed_ids or has.text_indexes or has.unset or has.xyz then
        local values = values_of(column, #ids, names)
        for row, value in ipairs(values) do
          values[row] = bytes(COLUMN.values, value)
        end
        column = number(COLUMN.key, has.key) .. concat(values)
      end
      content = content .. bytes(fields.block.vars, column)
    end
  end
  out[#out + 1] = bytes(field, content)
end
WRITERS[CHANGES.columns], WRITERS[CHANGES.entities] = write_block, write_block

WRITERS[CHANGES.event_blocks] = function(out, content, names)
  local EVENT, block = fields.event, decode.message(content, fields.event_block, { "fields" })
  local agents, maps = arrays.unpack_ids(block.agents), {}
  for _, column in ipairs(block.fields) do
    local values, name = values_of(column, #agents, names)
    local key = bytes(fields.value_map.keys, encode.value(name))
    for row, value in ipairs(values) do
      maps[row] = (maps[row] or "") .. (value == "" and "" or key .. bytes(fields.value_map.values, value))
    end
  end
  for row, agent in ipairs(agents) do
    local data = maps[row] and bytes(EVENT.data, bytes(fields.value.map, maps[row])) or ""
    out[#out + 1] = bytes(CHANGES.events, number(EVENT.agent, agent) .. number(EVENT.name, block.name) .. data)
  end
end

WRITERS[CHANGES.result_blocks] = function(out, content, names)
  local RESULT, block = fields.result, decode.message(content, fields.result_block, { "values" })
  local agents, ids, columns = arrays.unpack_ids(block.agents), decode.varints({ block.ids }), {}
  for index, column in ipairs(block.values) do
    columns[index] = values_of(column, #agents, names)
  end
  for row, agent in ipairs(agents) do
    local result = number(RESULT.agent, agent) .. number(RESULT.id, ids[row])
      .. number(RESULT.success, block.successes:byte(row))
    for _, values in ipairs(columns) do
      result = result .. bytes(RESULT.values, values[row])
    end
    out[#out + 1] = bytes(CHANGES.results, result)
  end
end

---@param changes string A Changes message of ours.
---@return string
return function(changes)
  local out, names = {}, {}
  for _, field, content in decode.next_field, changes, 1 do
    if field == CHANGES.names then
      names[#names + 1] = content
    end
    if WRITERS[field] then
      WRITERS[field](out, content, names, field)
    else
      out[#out + 1] = bytes(field, content)
    end
  end
  return concat(out)
end
