-- Protobuf replies to tables. Bytes that are no reply raise an error.
local encode = require("brainyard.encode")
local fields = require("brainyard.fields")
local integers = require("brainyard.integers")

local byte, floor, unpack = string.byte, math.floor, string.unpack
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

---@param bytes string Eight of them.
---@return number
local function double(bytes)
  if unpack then
    return (unpack("<d", bytes))
  end
  local a, b, c, d, e, f, g, h = byte(bytes, 1, 8)
  local fraction = ((g % 16 * 256 + f) * 256 + e) * WORD + ((d * 256 + c) * 256 + b) * 256 + a
  local exponent, sign = h % 128 * 16 + floor(g / 16), h < 128 and 1 or -1
  if exponent == 2047 then
    return fraction == 0 and sign * math.huge or 0 / 0
  end
  return sign * math.ldexp(exponent == 0 and 2 * fraction or fraction + 2 ^ 52, exponent - 1075)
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
  local tag, content
  tag, at = varint(bytes, at)
  local wire_type = tag % 8
  if wire_type == 0 or wire_type == 2 then
    content, at = varint(bytes, at)
  end
  if wire_type ~= 0 then
    local size = content or wire_type == 1 and 8 or wire_type == 5 and 4 or error("the reply is not valid Protobuf", 0)
    if at + size > #bytes + 1 then
      error("the reply is cut short", 0)
    end
    content, at = bytes:sub(at, at + size - 1), at + size
  end
  return at, floor(tag / 8), content
end

---The last of each field of a message, by name, with the names in `repeated` as lists.
---@param bytes string
---@param numbers table<string, integer>
---@param repeated? string[]
---@return table<string, any>
local function message(bytes, numbers, repeated)
  local found, lists, named = {}, {}, {}
  for _, name in ipairs(repeated or named) do
    found[numbers[name]] = {}
    lists[numbers[name]] = found[numbers[name]]
  end
  for _, field, content in next_field, bytes, 1 do
    local list = lists[field]
    if list then
      list[#list + 1] = content
    else
      found[field] = content
    end
  end
  for name, number in pairs(numbers) do
    named[name] = found[number]
  end
  return named
end

local map_of

---@param bytes string
---@return brainyard.Value
local function value_of(bytes)
  for _, kind, content in next_field, bytes, 1 do
    if kind == KIND.integer then
      return unzigzag(content)
    elseif kind == KIND.text or kind == KIND.unsigned_integer then
      return content
    elseif kind == KIND.number then
      return double(content)
    elseif kind == KIND.boolean then
      return content ~= 0
    elseif kind == KIND.map then
      return map_of(content)
    elseif kind == KIND.list then
      local items = message(content, fields.value_list, { "items" }).items
      for index, item in ipairs(items) do
        local value = value_of(item)
        items[index] = value == nil and encode.null or value
      end
      return items
    end
  end
  return nil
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
---@field more boolean
---@field body table<string, any> The op's plain fields.
---@field items any[] Its commands and cancellations, agents or brains.
---@field errors brainyard.Notice[]

local COLUMNS = { "names", "agents", "actions", "ids", "argument_counts", "argument_keys", "argument_values", "errors" }
local READERS = { welcome = function() end }

---@param bytes string
---@param reply brainyard.Reply
function READERS.commands(bytes, reply)
  local body, items = message(bytes, fields.commands, COLUMNS), reply.items
  local names, values, before, argument = body.names, body.argument_values, #items, 0
  local actions, ids = column(body.actions), column(body.ids)
  local counts, keys = column(body.argument_counts), column(body.argument_keys)
  for index, agent in ipairs(column(body.agents)) do
    local item = { agent = agent, id = ids[index] ~= 0 and ids[index] or nil, action = nil, args = nil }
    if actions[index] ~= 0 then
      item.action, item.args = assert(names[actions[index] + 1], "the reply lacks a name"), {}
    end
    for _ = 1, counts[index] or 0 do
      argument = argument + 1
      item.args[names[keys[argument] + 1]] = value_of(values[argument])
    end
    items[before + index] = item
  end
  for _, fault in ipairs(body.errors) do
    reply.errors[#reply.errors + 1] = message(fault, fields.tick_error)
  end
  reply.body = body
end

---@param bytes string
---@param reply brainyard.Reply
function READERS.opened(bytes, reply)
  local body = message(bytes, fields.opened)
  reply.body = { tick = body.tick or 0, epoch = body.epoch or 0, time = body.time and double(body.time) or 0 }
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

local decode = { value = value_of }

---@param frame string
---@param earlier? brainyard.Reply Its parts so far.
---@return brainyard.Reply
function decode.reply(frame, earlier)
  local outer, reply = message(frame, fields.reply), earlier or { body = {}, items = {}, errors = {} }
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
