-- Exact integers from -2^63 to 2^64 - 1 on every Lua. One that this Lua's numbers can hold is a number.
-- Any other is a brainyard.Big, of which there is one object for each value, so `==` and table keys work.
local floor = math.floor
local tointeger = math.tointeger

local WORD = 4294967296
local HIGHEST_NATIVE_WORD = tointeger and 0x7FFFFFFF or 0x1FFFFF

---@class brainyard.Big
---@field negative boolean
---@field high integer The magnitude's upper 32 bits.
---@field low integer
---@field text string
local Big = {}

---@alias brainyard.Integer integer|brainyard.Big

---@param big brainyard.Big
---@return string
function Big.__tostring(big)
  return big.text
end

---@return string
function Big.__concat(left, right)
  return tostring(left) .. tostring(right)
end

local bigs = setmetatable({}, { __mode = "v" })
-- Finds most of them without making their text.
local by_hash = setmetatable({}, { __mode = "v" })
local integers = { Big = Big, WORD = WORD }

---@param negative boolean
---@param high integer
---@param low integer
---@return brainyard.Integer
function integers.join(negative, high, low)
  -- -2^63 wraps twice, and comes out right.
  if high <= HIGHEST_NATIVE_WORD or (tointeger and negative and high == 0x80000000 and low == 0) then
    return negative and -(high * WORD + low) or high * WORD + low
  end
  local hash = high * 1048573 + low
  local known = by_hash[hash]
  if known and known.high == high and known.negative == negative then
    return known
  end
  local rest = high % 1000000 * WORD + low
  local millions = floor(high / 1000000) * WORD + floor(rest / 1000000)
  local text = ("%s%.0f%06d"):format(negative and "-" or "", millions, rest % 1000000)
  local big = bigs[text] or setmetatable({ negative = negative, high = high, low = low, text = text }, Big)
  bigs[text], by_hash[hash] = big, big
  return big
end

---@param integer brainyard.Integer
---@return boolean negative, integer high, integer low
function integers.split(integer)
  if type(integer) == "table" then
    return integer.negative, integer.high, integer.low
  end
  local negative = integer < 0
  local low = (negative and -integer or integer) % WORD
  return negative, floor(math.abs((negative and integer + low or integer - low) / WORD)), low
end

---Nil unless `number` is a whole number that no rounding can have changed.
---@param number number
---@return integer?
function integers.whole(number)
  if number % 1 == 0 and number > -2 ^ 53 and number < 2 ^ 53 then
    return floor(number)
  end
  return tointeger and math.type(number) == "integer" and number or nil
end

---@param text string In decimal.
---@return brainyard.Integer?
function integers.parse(text)
  local sign, digits = text:match("^(%-?)(%d+)$")
  if not digits then
    return nil
  end
  local high, low = 0, 0
  for at = 1, #digits do
    low = low * 10 + digits:byte(at) - 48
    high, low = high * 10 + floor(low / WORD), low % WORD
    if high >= WORD then
      return nil
    end
  end
  local negative = sign == "-" and high + low > 0
  if negative and (high > 0x80000000 or (high == 0x80000000 and low > 0)) then
    return nil
  end
  return integers.join(negative, high, low)
end

---@alias brainyard.Id brainyard.Integer|string

---The one form of an id. Raises an error for anything else.
---@param given brainyard.Id
---@return brainyard.Integer
function integers.id(given)
  local id = getmetatable(given) == Big and given
    or type(given) == "number" and integers.whole(given)
    or type(given) == "string" and integers.parse(given)
  if not id or (type(id) == "table" and id.negative) or (type(id) == "number" and id < 0) then
    error(("%s is no id: give a whole number from 0, or a large one as decimal text"):format(tostring(given)), 0)
  end
  return id
end

return integers
