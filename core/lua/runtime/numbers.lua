-- The math library that scripts see. Whatever could differ between processors, or between LuaJIT's compiler and
-- interpreter, goes through core/maths.
local charge = require("budget").charge
local host = require "host"
local digits_of = require("ids").digits_of

local type, error, select, tonumber, floor, ceil, huge = type, error, select, tonumber, math.floor, math.ceil, math.huge
local pow, fmod, random = host.pow, host.fmod, host.random

local LARGEST_EXACT = 2 ^ 53

local numbers = { maxinteger = LARGEST_EXACT, mininteger = -LARGEST_EXACT }
for name, value in pairs(math) do numbers[name] = value end

local function number(value, position, name)
  return tonumber(value)
    or error("bad argument #" .. position .. " to '" .. name .. "' (number expected, got " .. type(value) .. ")")
end

for _, name in ipairs { "acos", "asin", "cos", "cosh", "exp", "log10", "sin", "sinh", "tan", "tanh" } do
  local apply = host[name]
  numbers[name] = function(value) return (apply(number(value, 1, name))) end
end

function numbers.log(value, base)
  value = number(value, 1, "log")
  if base == nil then return (host.log(value)) end
  return host.log2(value) * (1 / host.log2(number(base, 2, "log"))) -- As LuaJIT's own works it out.
end

function numbers.atan2(y, x)
  return (host.atan2(number(y, 1, "atan2"), number(x, 2, "atan2")))
end

function numbers.pow(base, exponent)
  base, exponent = number(base, 1, "pow"), number(exponent, 2, "pow")
  if exponent == 2 then return base * base end
  return (pow(base, exponent))
end

function numbers.fmod(dividend, divisor)
  return (fmod(number(dividend, 1, "fmod"), number(divisor, 2, "fmod")))
end

--- Compiled, the real ones may swap their operands, which shows with NaN and with 0 against -0.
local function extreme(pick, name)
  local function of_two(a, b)
    if a ~= b and a == a and b == b then return (pick(a, b)) end
    return a
  end
  return function(first, ...)
    first = number(first, 1, name)
    local count = select("#", ...)
    if count == 1 then return (of_two(first, number((...), 2, name))) end
    if count == 2 then return (of_two(of_two(first, number((...), 2, name)), number(select(2, ...), 3, name))) end
    charge(count / 4)
    local others = { ... }
    for i = 1, count do first = of_two(first, number(others[i], i + 1, name)) end
    return first
  end
end
numbers.min, numbers.max = extreme(math.min, "min"), extreme(math.max, "max")

function numbers.modf(value)
  value = number(value, 1, "modf")
  local whole = value < 0 and ceil(value) or floor(value)
  return whole, whole == value and 0 or value - whole
end

function numbers.atan(y, x)
  return x == nil and host.atan(number(y, 1, "atan")) or numbers.atan2(y, x)
end

function numbers.random(low, high)
  if low == nil then return (random()) end
  if high == nil then low, high = 1, low end
  low, high = floor(number(low, 1, "random")), floor(number(high, 2, "random"))
  if low > high then error("bad argument to 'random' (interval is empty)") end
  return low + floor(random() * (high - low + 1))
end

--- Scripts often call it; the world's seed stays in charge.
function numbers.randomseed() end

local function is_whole(value)
  return floor(value) == value and value ~= huge and value ~= -huge
end

function numbers.type(value)
  if type(value) == "number" then return is_whole(value) and "integer" or "float" end
  return digits_of[value] and "integer"
end

function numbers.tointeger(value)
  return numbers.type(value) == "integer" and value or nil
end

function numbers.ult(a, b)
  if (a < 0) ~= (b < 0) then return b < 0 end
  return a < b
end

return numbers
