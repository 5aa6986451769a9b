-- Integers beyond 2^53, as opaque ids. There is one object for each, so that ids work as table keys. They are
-- cdata because only cdata can be ordered against a number.
local ffi = require "ffi"

local type, error, tonumber, rawequal = type, error, tonumber, rawequal
local format, byte, sub, floor = string.format, string.byte, string.sub, math.floor

local by_digits = setmetatable({}, { __mode = "v" })
local by_hash = setmetatable({}, { __mode = "v" }) -- Spares the digits, for an id that was seen lately.
local digits_of = setmetatable({}, { __mode = "k" })

local ids = { digits_of = digits_of }

--- Every digit of a 64-bit integer, where Lua would print 14. Anything else comes back as it is.
---@param number number
---@return number|string
local function in_full(number)
  if (number >= 1e14 or number <= -1e14) and number >= -2 ^ 63 and number <= 2 ^ 64 and floor(number) == number then
    return (format("%.0f", number))
  end
  return number
end
ids.in_full = in_full

local function digits(value)
  return digits_of[value] or type(value) == "number" and format("%.0f", value)
    or error("attempt to compare an id with a " .. type(value) .. " value")
end

--- Two numbers or strings that are ordered as `a` and `b` are.
local function comparable(a, b)
  local a_digits, b_digits = digits(a), digits(b)
  local a_near, b_near = tonumber(a_digits), tonumber(b_digits)
  if a_near ~= b_near then return a_near, b_near end
  if #a_digits ~= #b_digits then a_digits, b_digits = #a_digits, #b_digits end
  if byte(digits(a)) == byte("-") then return b_digits, a_digits end
  return a_digits, b_digits
end

local function as_text(value)
  local kind = type(value)
  if kind == "string" or kind == "number" then return value end
  return digits_of[value] or error("attempt to concatenate a " .. kind .. " value")
end

function ids.join(a, b)
  return as_text(a) .. as_text(b)
end

local metatable = {
  __eq = function(a, b) return rawequal(a, b) end,
  __concat = ids.join,
  __tostring = function(id) return digits_of[id] end,
}

function metatable.__lt(a, b)
  a, b = comparable(a, b)
  return a < b
end

function metatable.__le(a, b)
  a, b = comparable(a, b)
  return a <= b
end

local function refuse()
  error("an id beyond 2^53 is opaque: it can be compared, used as a key and turned into text, but no more")
end
for _, event in ipairs { "add", "sub", "mul", "div", "mod", "pow", "unm", "len", "call", "index", "newindex" } do
  metatable["__" .. event] = refuse
end

-- It holds its number, or 0 if that is negative, where no script can name it.
ffi.cdef "struct id { int32_t : 32; int32_t : 32; } __attribute__((aligned(8)));"
local new_id = ffi.metatype("struct id", metatable)
local cast, is_type, words, rshift = ffi.cast, ffi.istype, ffi.typeof "uint64_t*", require("bit").rshift

--- Spreads ids over the top bits, as Entities::Shortcuts does.
ids.SPREAD = 0x9E3779B97F4A7C15ULL
local SPREAD = ids.SPREAD

---@return ffi.cdata*? word Points to the number of an id that is not negative.
function ids.word_of(value)
  if type(value) ~= "cdata" or not is_type(new_id, value) then return nil end
  local word = cast(words, value)
  if word[0] == 0 then return nil end
  return word
end

---@param word ffi.cdata* Points to an integer above 2^53.
---@return ffi.cdata*? id Nothing unless it was seen lately.
function ids.find(word)
  local id = by_hash[tonumber(rshift(word[0] * SPREAD, 12))]
  if type(id) == "cdata" and cast(words, id)[0] == word[0] then return id end
  return nil
end

---@param text string The digits of an integer beyond 2^53.
---@return ffi.cdata*
function ids.intern(text)
  local id = by_digits[text]
  if not id then
    id = new_id()
    digits_of[id] = text
    by_digits[text] = id
    if byte(text) == byte("-") then
      cast(words, id)[0] = 0 -- Compiled code does not clear a field that has no name.
    else
      cast(words, id)[0] = tonumber(sub(text, 1, -10)) * 1000000000ULL + tonumber(sub(text, -9))
    end
  end
  by_hash[tonumber(rshift(cast(words, id)[0] * SPREAD, 12))] = id
  return id
end

return ids
