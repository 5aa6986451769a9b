-- Protobuf replies to tables. Bytes that are no reply raise an error.
local arrays = require("brainyard.arrays")
local encode = require("brainyard.encode")
local fields = require("brainyard.fields")
local integers = require("brainyard.integers")

local byte, floor = string.byte, math.floor
local WORD, KIND = integers.WORD, fields.value

---@param bytes string
---@param at integer
---@return integer high, integer low, integer after
local function long_varint(bytes, at)
  local high, low, scale = 0, 0, 1
  for index = 0, 9 do
    local next_byte = byte(bytes, at + index) or error("the reply is cut short", 0)
    if index == 5 then
      high, low, scale = floor(low / WORD), low % WORD, 8
    end
    if index < 5 then
      low = low + next_byte % 128 * scale
    else
      high = high + next_byte % 128 * scale
    end
    scale = scale * 128
    if next_byte < 128 then
      return (high + floor(low / WORD)) % WORD, low % WORD, at + index + 1
    end
  end
  error("the reply is not valid Protobuf", 0)
end

---@param bytes string
---@param at integer
---@return brainyard.Integer number, integer after
local function varint(bytes, at)
  local first, second = byte(bytes, at, at + 1)
  if first and first < 128 then
    return first, at + 1
  elseif second and second < 128 then
    return first - 128 + second * 128, at + 2
  end
  local high, low, after = long_varint(bytes, at)
  return integers.join(false, high, low), after
end

---@param folded brainyard.Integer
---@return brainyard.Integer
local function unzigzag(folded)
  if type(folded) == "number" and folded < WORD then
    return floor(folded % 2 == 0 and folded / 2 or -(folded + 1) / 2)
  end
  local _, high, low = integers.split(folded)
  local half = high % 2 * 0x80000000 + floor((low + 1) / 2)
  return integers.join(low % 2 == 1, floor(high / 2) + floor(half / WORD), half % WORD)
end

---Part of a string. A reply's large lists are read where they lie, and not copied out at each level.
---@alias brainyard.Span {bytes: string, first: integer, last: integer}

---Gives where the next field starts, this one's number, and either its varint or where its content starts.
---@param bytes string
---@param at integer
---@param last integer
---@return integer after, integer field, brainyard.Integer? varint, integer? first
local function read_field(bytes, at, last)
  local tag, number, first
  tag, at = varint(bytes, at)
  local wire_type = tag % 8
  if wire_type == 0 or wire_type == 2 then
    number, at = varint(bytes, at)
  end
  if wire_type ~= 0 then
    local size = number or wire_type == 1 and 8 or wire_type == 5 and 4 or error("the reply is not valid Protobuf", 0)
    number, first, at = nil, at, at + size
  end
  if at > last + 1 then
    error("the reply is cut short", 0)
  end
  return at, floor(tag / 8), number, first
end

---For a `for` loop over a message: gives where the next field starts, this one's number, and its content,
---which is an integer for a varint and otherwise a string.
---@param bytes string
---@param at integer
---@return integer?, integer?, any
local function next_field(bytes, at)
  if at > #bytes then
    return nil
  end
  local after, field, number, first = read_field(bytes, at, #bytes)
  return after, field, number or bytes:sub(first, after - 1)
end

local NONE = {}

---The last of each field of a message, by name, with the names in `repeated` as lists.
---@param source string|brainyard.Span
---@param numbers table<string, integer>
---@param repeated? string[]
---@param spans? table<integer, true> The fields to give as spans.
---@return table<string, any>
local function message(source, numbers, repeated, spans)
  local found, lists, named, bytes, at, last = {}, {}, {}, source, 1, #source
  if type(source) == "table" then
    bytes, at, last = source.bytes, source.first, source.last
  end
  for _, name in ipairs(repeated or NONE) do
    found[numbers[name]] = {}
    lists[numbers[name]] = found[numbers[name]]
  end
  while at <= last do
    local after, field, content, first = read_field(bytes, at, last)
    if first and spans and spans[field] then
      content = { bytes = bytes, first = first, last = after - 1 }
    elseif first then
      content = bytes:sub(first, after - 1)
    end
    local list = lists[field]
    if list then
      list[#list + 1] = content
    else
      found[field] = content
    end
    at = after
  end
  for name, number in pairs(numbers) do
    named[name] = found[number]
  end
  return named
end

local map_of

---@param bytes string
---@param null? table Stands for null, which is otherwise nil.
---@return brainyard.Value
local function value_of(bytes, null)
  for _, kind, content in next_field, bytes, 1 do
    if kind == KIND.integer then
      return unzigzag(content)
    elseif kind == KIND.text or kind == KIND.unsigned_integer then
      return content
    elseif kind == KIND.number then
      return arrays.number_at(content, 1, 8)
    elseif kind == KIND.boolean then
      return content ~= 0
    elseif kind == KIND.map then
      return map_of(content)
    elseif kind == KIND.list then
      local items = message(content, fields.value_list, { "items" }).items
      for index, item in ipairs(items) do
        items[index] = value_of(item, encode.null)
      end
      return items
    end
  end
  return null
end

---@param bytes string
---@return table
function map_of(bytes)
  local lists, map = message(bytes, fields.value_map, { "keys", "values" }), {}
  for index, key in ipairs(lists.keys) do
    map[value_of(key)] = value_of(lists.values[index])
  end
  -- Only a map that would otherwise go back as a list needs the mark.
  return (next(map) == nil or map[1] ~= nil) and setmetatable(map, encode.Map) or map
end

---@param pieces (string|brainyard.Integer)[] A repeated field, packed or not.
---@return brainyard.Integer[]
local function column(pieces)
  local numbers, count = {}, 0
  for _, piece in ipairs(pieces) do
    if type(piece) ~= "string" then
      piece = encode.varint(piece)
    end
    local at, size = 1, #piece
    while at <= size do
      count = count + 1
      numbers[count], at = varint(piece, at)
    end
  end
  return numbers
end

---@class brainyard.Reply
---@field op? "welcome"|"opened"|"commands"|"agents"|"exported"|"error"
---@field ref? integer
---@field request? brainyard.Request What it answers.
---@field more boolean
---@field body table<string, any> The op's plain fields.
---@field items any[] Its runs of commands, agents or brains.
---@field errors brainyard.Notice[]

---@param holds any
---@return any holds
local function fitting(holds)
  return holds or error("the reply's columns do not fit together", 0)
end

---@param runs brainyard.Run[]
---@param rows brainyard.CommandTable
---@param count integer
local function add_run(runs, rows, count)
  local run = runs[#runs]
  if count > 0 and not (run and run.rows == rows) then
    runs[#runs + 1] = { rows = rows, first = rows.taken + 1, last = rows.taken + count }
  elseif count > 0 then
    run.last = run.last + count
  end
  rows.taken = rows.taken + count
  fitting(rows.taken <= rows.agents.count)
end

local ARGUMENT_LISTS = { "booleans", "text_indexes", "texts", "values" }
local SPANS = {
  reply = { [fields.reply.commands] = true },
  commands = { [fields.commands.tables] = true },
  table = { [fields.command_table.agents] = true, [fields.command_table.arguments] = true },
  argument = { [fields.column.numbers] = true, [fields.column.floats] = true, [fields.column.fixed_ids] = true },
}

---@param bytes string|brainyard.Span
---@param names string[]
---@return brainyard.Argument
local function argument_of(bytes, names)
  local body = message(bytes, fields.column, ARGUMENT_LISTS, SPANS.argument)
  local argument = { key = fitting(names[(body.key or 0) + 1]), width = body.width or 0, xyz = (body.xyz or 0) ~= 0 }
  local span = body.floats or body.numbers or body.fixed_ids
  if span then
    argument.kind, argument.size = span == body.fixed_ids and "ids" or "numbers", span == body.floats and 4 or 8
    argument.span, argument.count = span, floor((span.last - span.first + 1) / argument.size)
  else
    local items = body.values
    for row = 1, #items do
      items[row] = value_of(items[row], encode.null)
    end
    for row, flag in ipairs(column(body.booleans)) do
      items[row] = flag ~= 0
    end
    for row, index in ipairs(column(body.text_indexes)) do
      items[row] = fitting(body.texts[index + 1])
    end
    argument.kind, argument.items, argument.count = "values", items, #items
  end
  return argument
end

---Reads the bulk form.
---@param body table<string, any>
---@param runs brainyard.Run[]
local function read_tables(body, runs)
  local tables, pairs_of = {}, column(body.runs)
  for index, bytes in ipairs(body.tables) do
    local rows = message(bytes, fields.command_table, { "ids", "arguments" }, SPANS.table)
    rows.action = (rows.action or 0) ~= 0 and fitting(body.names[rows.action + 1]) or nil
    local span = rows.agents or { bytes = "", first = 1, last = 0 }
    rows.agents = { kind = "ids", width = 0, span = span, size = 8, count = floor((span.last - span.first + 1) / 8) }
    rows.ids, rows.taken = column(rows.ids), 0
    for place, each in ipairs(rows.arguments) do
      local argument = argument_of(each, body.names)
      rows.arguments[place] = fitting(argument.count == rows.agents.count * math.max(argument.width, 1)) and argument
    end
    tables[index] = rows
  end
  for index = 1, #pairs_of, 2 do
    add_run(runs, fitting(tables[pairs_of[index] + 1]), pairs_of[index + 1])
  end
end

---Sorts the commands of a server without the bulk form into tables.
---@param body table<string, any>
---@param runs brainyard.Run[]
local function read_listed(body, runs)
  local names, actions, ids = body.names, column(body.actions), column(body.ids)
  local counts, keys, latest, before = column(body.argument_counts), column(body.argument_keys), {}, 0
  for index, agent in ipairs(column(body.agents)) do
    local action, id, count = actions[index], ids[index] ~= 0 and ids[index] or nil, counts[index] or 0
    local rows = latest[action]
    local fits = rows and #rows.arguments == count and (not rows.ids[1]) == (not id)
    for place = 1, count do
      fits = fits and rows.arguments[place].key == names[keys[before + place] + 1]
    end
    if not fits then
      rows = { action = action ~= 0 and fitting(names[action + 1]) or nil, ids = {}, arguments = {} }
      latest[action], rows.taken, rows.agents = rows, 0, { kind = "ids", width = 0, items = {} }
      for place = 1, count do
        local key = fitting(names[keys[before + place] + 1])
        rows.arguments[place] = { key = key, kind = "values", width = 0, items = {} }
      end
    end
    local row = rows.taken + 1
    rows.agents.items[row], rows.agents.count, rows.ids[row] = agent, row, id
    for place = 1, count do
      rows.arguments[place].items[row] = value_of(body.argument_values[before + place], encode.null)
    end
    before = before + count
    add_run(runs, rows, 1)
  end
end

local LISTS = {
  "names", "agents", "actions", "ids", "argument_counts", "argument_keys", "argument_values", "errors",
  "tables", "runs",
}
local READERS = { welcome = function() end }

---@param bytes brainyard.Span
---@param reply brainyard.Reply
function READERS.commands(bytes, reply)
  local body = message(bytes, fields.commands, LISTS, SPANS.commands)
  read_listed(body, reply.items)
  read_tables(body, reply.items)
  for _, fault in ipairs(body.errors) do
    reply.errors[#reply.errors + 1] = message(fault, fields.tick_error)
  end
  reply.body = body
end

---@param bytes string
---@param reply brainyard.Reply
function READERS.opened(bytes, reply)
  local body = message(bytes, fields.opened)
  reply.body = { tick = body.tick or 0, epoch = body.epoch or 0, has_bulk_forms = (body.bulk_forms or 0) ~= 0 }
  reply.body.time = body.time and arrays.number_at(body.time, 1, 8) or 0
end

---@param bytes string
---@param reply brainyard.Reply
function READERS.error(bytes, reply)
  reply.body = message(bytes, fields.error)
end

---@param bytes string
---@param reply brainyard.Reply
function READERS.exported(bytes, reply)
  for _, brain in ipairs(message(bytes, fields.exported, { "brains" }).brains) do
    reply.items[#reply.items + 1] = brain ~= "" and brain
  end
end

---@param bytes string
---@param reply brainyard.Reply
function READERS.agents(bytes, reply)
  for _, one in ipairs(message(bytes, fields.agents, { "agents" }).agents) do
    local listed = message(one, fields.agent, { "awaiting" })
    listed.agent = listed.agent or 0
    for index, each in ipairs(listed.awaiting) do
      local awaited = message(each, fields.awaited)
      awaited.args = map_of(awaited.args or "")
      listed.awaiting[index] = awaited
    end
    reply.items[#reply.items + 1] = listed
  end
end

local decode = {
  value = value_of, next_field = next_field, message = message, varints = column, argument = argument_of,
}

---@param frame brainyard.Span
---@param earlier? brainyard.Reply Its parts so far.
---@return brainyard.Reply
function decode.reply(frame, earlier)
  local outer = message(frame, fields.reply, nil, SPANS.reply)
  local reply = earlier or { body = {}, items = {}, errors = {} }
  reply.ref, reply.more = outer.ref and value_of(outer.ref), (outer.more or 0) ~= 0
  for op, read in pairs(READERS) do
    if outer[op] then
      reply.op = op
      read(outer[op], reply)
    end
  end
  return reply
end

return decode
