-- Lua values to Protobuf fields. What the protocol cannot carry raises an error.
local fields = require("brainyard.fields")
local integers = require("brainyard.integers")

local char, concat, floor = string.char, table.concat, math.floor
local pack, frexp = string.pack, math.frexp
local WORD, KIND = integers.WORD, fields.value
local DEEPEST_VALUE = 32

---@alias brainyard.Value nil|boolean|number|string|brainyard.Big|table

local encode = {
  null = setmetatable({}, { __tostring = function() return "null" end }),
  ---The metatable of a table that is a map even if it looks like a list.
  Map = {},
}

---@param high integer
---@param low integer
---@return string
local function long_varint(high, low)
  local bytes = ""
  while high > 0 or low > 127 do
    bytes = bytes .. char(low % 128 + 128)
    high, low = floor(high / 128), high % 128 * 0x2000000 + floor(low / 128)
  end
  return bytes .. char(low)
end

---@param number brainyard.Integer From 0.
---@return string
local function varint(number)
  if type(number) == "table" or number >= 0x200000 then
    return long_varint(select(2, integers.split(number)))
  elseif number < 128 then
    return char(number)
  elseif number < 0x4000 then
    return char(number % 128 + 128, floor(number / 128))
  end
  return char(number % 128 + 128, floor(number / 128) % 128 + 128, floor(number / 0x4000))
end

---@param number brainyard.Integer Below 2^63.
---@return string
local function zigzag(number)
  if type(number) == "number" and number > -WORD and number < WORD then
    return varint(number < 0 and -2 * number - 1 or 2 * number)
  end
  local negative, high, low = integers.split(number)
  low = 2 * low - (negative and 1 or 0)
  return long_varint(2 * high + floor(low / WORD), low % WORD)
end

---@param number number
---@return string
local function double(number)
  if pack then
    return pack("<d", number)
  end
  local sign = (number < 0 or 1 / number < 0) and 128 or 0
  local fraction, exponent = frexp(math.abs(number))
  if number ~= number or fraction == math.huge then
    fraction, exponent = number ~= number and 2 ^ 51 or 0, 2047
  elseif fraction == 0 or exponent < -1021 then
    fraction, exponent = fraction * 2 ^ (exponent + 1074 < 53 and exponent + 1074 or 0), 0
  else
    fraction, exponent = (2 * fraction - 1) * 2 ^ 52, exponent + 1022
  end
  local low, high = fraction % WORD, floor(fraction / WORD) + exponent * 0x100000
  return char(
    low % 256, floor(low / 0x100) % 256, floor(low / 0x10000) % 256, floor(low / 0x1000000),
    high % 256, floor(high / 0x100) % 256, floor(high / 0x10000) % 256, floor(high / 0x1000000) + sign
  )
end

encode.varint, encode.zigzag, encode.double = varint, zigzag, double

---@param field integer
---@param number brainyard.Integer|boolean
---@return string
function encode.number(field, number)
  return char(field * 8) .. varint(number == true and 1 or number or 0)
end

---@param field integer
---@param number number
---@return string
function encode.fixed(field, number)
  return char(field * 8 + 1) .. double(number)
end

---What comes before `size` bytes of a message, text or packed list.
---@param field integer
---@param size integer
---@return string
function encode.head(field, size)
  return char(field * 8 + 2) .. varint(size)
end

---A message, text or packed list.
---@param field integer
---@param content string
---@return string
local function bytes(field, content)
  return char(field * 8 + 2) .. varint(#content) .. content
end
encode.bytes = bytes

local SEQUENCES = {
  "^[\194-\223][\128-\191]",
  "^[\225-\236\238\239][\128-\191][\128-\191]",
  "^\224[\160-\191][\128-\191]",
  "^\237[\128-\159][\128-\191]",
  "^\240[\144-\191][\128-\191][\128-\191]",
  "^[\241-\243][\128-\191][\128-\191][\128-\191]",
  "^\244[\128-\143][\128-\191][\128-\191]",
}

---@param text string
---@param what string Names it in the error.
---@return string text
function encode.checked_text(text, what)
  if type(text) ~= "string" then
    error(("%s must be a string, not a %s"):format(what, type(text)), 0)
  end
  local at = text:find("[\128-\255]")
  while at do
    local last
    for _, sequence in ipairs(SEQUENCES) do
      last = last or select(2, text:find(sequence, at))
    end
    at = text:find("[\128-\255]", (last or error(what .. " is not valid UTF-8", 0)) + 1)
  end
  return text
end

local value_of

---@param content table
---@param levels_left integer
---@return string
local function list_or_map(content, levels_left)
  if levels_left == 0 then
    error("a value has more than 32 levels of tables, or holds itself", 0)
  end
  local count, parts = 0, {}
  for _ in pairs(content) do
    count = count + 1
  end
  local is_list = getmetatable(content) ~= encode.Map
  for index = 1, count do
    is_list = is_list and content[index] ~= nil
  end
  if is_list then
    for index = 1, count do
      parts[index] = bytes(fields.value_list.items, value_of(content[index], levels_left - 1))
    end
    return bytes(KIND.list, concat(parts))
  end
  for key, item in pairs(content) do
    local is_integer = type(key) == "number" and integers.whole(key) or getmetatable(key) == integers.Big
    if not is_integer and type(key) ~= "string" then
      error("a table's key must be a string or an integer, not " .. tostring(key), 0)
    end
    parts[#parts + 1] = bytes(fields.value_map.keys, value_of(key, 0))
      .. bytes(fields.value_map.values, value_of(item, levels_left - 1))
  end
  -- So that equal tables give equal bytes.
  table.sort(parts)
  return bytes(KIND.map, concat(parts))
end

---A Value message.
---@param value brainyard.Value
---@param levels_left? integer
---@return string
function value_of(value, levels_left)
  local kind = type(value)
  if kind == "number" then
    local whole = integers.whole(value)
    return whole and char(KIND.integer * 8) .. zigzag(whole) or encode.fixed(KIND.number, value)
  elseif kind == "string" then
    return bytes(KIND.text, encode.checked_text(value, "a value's text"))
  elseif kind == "boolean" then
    return encode.number(KIND.boolean, value)
  elseif value == nil or value == encode.null then
    return ""
  elseif kind ~= "table" then
    error(("a %s cannot be sent"):format(kind), 0)
  elseif getmetatable(value) == integers.Big then
    return value.negative and char(KIND.integer * 8) .. zigzag(value) or encode.number(KIND.unsigned_integer, value)
  end
  return list_or_map(value, levels_left or DEEPEST_VALUE)
end
encode.value = value_of

---What comes before a message of this size.
---@param size integer
---@return string
function encode.frame_head(size)
  return char(floor(size / 0x1000000), floor(size / 0x10000) % 256, floor(size / 0x100) % 256, size % 256)
end

return encode
