-- Lists of numbers and ids as little-endian bytes, and back. LuaJIT does this through its FFI.
local encode = require("brainyard.encode")
local integers = require("brainyard.integers")
local views = require("brainyard.views")

local byte, char, concat, floor = string.byte, string.char, table.concat, math.floor
local id_of, join, split, unpack = integers.id, integers.join, integers.split, string.unpack
local WORD = integers.WORD

local arrays = {}

---A table with keys but no item 1, such as a set of ids, would otherwise pass for an empty list.
---@param given any A list or a view.
---@param what string Names it in the error.
---@return table list
function arrays.checked(given, what)
  local list = views.to_list(given)
  if type(list) ~= "table" or (list[1] == nil and next(list) ~= nil) then
    error(what .. " must be a list, from index 1", 0)
  end
  return list
end

---@param number any
---@return number
local function checked(number)
  if type(number) ~= "number" then
    error(("it has a %s among its numbers"):format(type(number)), 0)
  elseif math.type and math.type(number) == "integer" and (number >= 2 ^ 53 or number <= -2 ^ 53) then
    error(("it has the integer %d, which is not below 2^53"):format(number), 0)
  end
  return number
end

---@param bytes string
---@param at integer
---@return integer
local function word_at(bytes, at)
  local a, b, c, d = byte(bytes, at, at + 3)
  return ((d * 256 + c) * 256 + b) * 256 + a
end

---@param word integer
---@return string
local function bytes_of(word)
  return char(word % 256, floor(word / 0x100) % 256, floor(word / 0x10000) % 256, floor(word / 0x1000000))
end

---@param bytes string
---@param at integer
---@param size 4|8 Of a float or a double.
---@return number
function arrays.number_at(bytes, at, size)
  if unpack then
    return (unpack(size == 4 and "<f" or "<d", bytes, at))
  end
  local top, bits, bias = word_at(bytes, at + size - 4), size == 4 and 23 or 20, size == 4 and 127 or 1023
  local fraction = (top % 2 ^ bits + (size == 4 and 0 or word_at(bytes, at) / WORD)) / 2 ^ bits
  local exponent, sign = floor(top % 2 ^ 31 / 2 ^ bits), top < 2 ^ 31 and 1 or -1
  if exponent > 2 * bias then
    return fraction == 0 and sign * math.huge or 0 / 0
  end
  return sign * math.ldexp(exponent == 0 and 2 * fraction or 1 + fraction, exponent - bias)
end

---An empty list, with room for so many items.
---@type fun(items: integer): table
arrays.new = function() return {} end

---@param numbers number[]
---@return string bytes, 4|8 size Of floats or of doubles.
function arrays.pack_numbers(numbers)
  local items = {}
  for index = 1, #numbers do
    items[index] = encode.double(checked(numbers[index]))
  end
  return concat(items), 8
end

---@param ids brainyard.Id[]
---@return string
function arrays.pack_ids(ids)
  local items = {}
  for index = 1, #ids do
    local _, high, low = split(id_of(ids[index]))
    items[index] = bytes_of(low) .. bytes_of(high)
  end
  return concat(items)
end

---@param count integer
---@param byte_at fun(index: integer): integer
---@return string
function arrays.pack_bytes(count, byte_at)
  local items = {}
  for index = 1, count do
    items[index] = char(byte_at(index))
  end
  return concat(items)
end

---@param size 4|8
---@param bytes string
---@param first integer
---@param last integer
---@return number[]
function arrays.unpack_numbers(size, bytes, first, last)
  local numbers = {}
  for index = 1, floor((last - first + 1) / size) do
    numbers[index] = arrays.number_at(bytes, first + (index - 1) * size, size)
  end
  return numbers
end

---@param bytes string
---@param first? integer
---@param last? integer
---@return brainyard.Integer[]
function arrays.unpack_ids(bytes, first, last)
  local ids, before = {}, (first or 1) - 1
  for index = 1, floor(((last or #bytes) - before) / 8) do
    ids[index] = join(false, word_at(bytes, before + 8 * index - 3), word_at(bytes, before + 8 * index - 7))
  end
  return ids
end

-- The lists in a reply are not aligned, which only some processors allow.
local has_ffi, ffi = pcall(require, "ffi")
if not (jit and has_ffi and ({ x86 = true, x64 = true, arm64 = true })[jit.arch]) then
  return arrays
end

local new_table = require("table.new")
local scratch, scratch_bytes = nil, -1

---Memory that lasts until the next call. New memory for each list would cost more than filling it.
---@param pointer_type string
---@param bytes integer
---@return ffi.cdata*
local function room_for(pointer_type, bytes)
  if bytes > scratch_bytes then
    scratch, scratch_bytes = ffi.new("uint8_t[?]", 2 * bytes), 2 * bytes
  end
  return ffi.cast(pointer_type, scratch)
end

function arrays.new(items)
  return new_table(items, 0)
end

function arrays.pack_numbers(numbers)
  local floats, are_exact = room_for("float*", 4 * #numbers), true
  for index = 1, #numbers do
    local number = checked(numbers[index])
    floats[index - 1] = number
    if floats[index - 1] ~= number then
      are_exact = false
      break
    end
  end
  if are_exact then
    return ffi.string(floats, 4 * #numbers), 4
  end
  local doubles = room_for("double*", 8 * #numbers)
  for index = 1, #numbers do
    doubles[index - 1] = checked(numbers[index])
  end
  return ffi.string(doubles, 8 * #numbers), 8
end

function arrays.pack_ids(ids)
  local words = room_for("uint32_t*", 8 * #ids)
  for index = 1, #ids do
    local _, high, low = split(id_of(ids[index]))
    words[2 * index - 2], words[2 * index - 1] = low, high
  end
  return ffi.string(words, 8 * #ids)
end

function arrays.pack_bytes(count, byte_at)
  local items = room_for("uint8_t*", count)
  for index = 1, count do
    items[index - 1] = byte_at(index)
  end
  return ffi.string(items, count)
end

function arrays.unpack_numbers(size, bytes, first, last)
  local items = ffi.cast(size == 4 and "const float*" or "const double*", ffi.cast("const char*", bytes) + first - 1)
  local count = floor((last - first + 1) / size)
  local numbers = new_table(count, 0)
  for index = 1, count do
    local number = items[index - 1]
    numbers[index] = number == number and number or 0 / 0 -- LuaJIT would take some NaNs for other values.
  end
  return numbers
end

function arrays.unpack_ids(bytes, first, last)
  local before = (first or 1) - 1
  local words = ffi.cast("const uint32_t*", ffi.cast("const char*", bytes) + before)
  local count = floor(((last or #bytes) - before) / 8)
  local ids = new_table(count, 0)
  for index = 1, count do
    ids[index] = join(false, words[2 * index - 1], words[2 * index - 2])
  end
  return ids
end

return arrays
