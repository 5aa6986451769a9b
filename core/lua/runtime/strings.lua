-- The string library that scripts see: each function pays for its work before it does it.
local ffi = require "ffi"
local budget = require "budget"
local digits_of = require("ids").digits_of
local patterns = require "patterns"
local text = require "text"

local tonumber, type, error, select, min, max = tonumber, type, error, select, math.min, math.max
local floor, ceil = math.floor, math.ceil
local byte, char, sub, rep, format = string.byte, string.char, string.sub, string.rep, string.format
local find, gsub, concat = string.find, string.gsub, table.concat
local charge, charge_bytes, argument = budget.charge, budget.charge_bytes, text.argument

local strings = { find = patterns.find, match = patterns.match, gmatch = patterns.gmatch, gsub = patterns.gsub }

function strings.len(subject)
  return #argument(subject, 1, "len")
end

for _, name in ipairs { "lower", "upper", "reverse" } do
  local convert = string[name]
  strings[name] = function(subject)
    subject = argument(subject, 1, name)
    charge_bytes(4 * #subject)
    return (convert(subject))
  end
end

local function position(subject, value, argument_number, name)
  local number = tonumber(value)
    or error("bad argument #" .. argument_number .. " to '" .. name .. "' (number expected, got " .. type(value) .. ")")
  if number > -1 then return (floor(number)) end
  return #subject + 1 + ceil(number)
end

--- Clamped here, because compiled code that has once seen an end past the string takes a negative end for one too.
---@return integer? first Nil for an empty range.
---@return integer? last
local function range(subject, first, last, name)
  first, last = position(subject, first, 2, name), position(subject, last, 3, name)
  if first < 1 then first = 1 end
  if last > #subject then last = #subject end
  if first <= last then return first, last end
end

function strings.sub(subject, first, last)
  subject = argument(subject, 1, "sub")
  first, last = range(subject, first, last or -1, "sub")
  if not first then return "" end
  charge_bytes(last - first)
  return (sub(subject, first, last))
end

function strings.byte(subject, first, last)
  subject = argument(subject, 1, "byte")
  first, last = range(subject, first or 1, last or first or 1, "byte")
  if not first then return end
  if first == last then return (byte(subject, first)) end
  charge((last - first) / 8)
  return byte(subject, first, last)
end

function strings.char(...)
  charge(select("#", ...) / 8)
  return (char(...))
end

function strings.rep(subject, count, separator)
  subject, separator = argument(subject, 1, "rep"), argument(separator or "", 3, "rep")
  count = tonumber(count) or error("bad argument #2 to 'rep' (number expected, got " .. type(count) .. ")")
  charge_bytes((#subject + #separator) * count)
  budget.make_room((#subject + #separator) * count)
  count = count >= 1 and min(count, 2 ^ 31 - 1) or 0
  if separator == "" then return (rep(subject, count)) end
  return (rep(subject, count, separator))
end

local function id_as_integer(digits)
  local integer = ffi.new("uint64_t")
  for i = 1, #digits do integer = integer * 10 + max(byte(digits, i) - byte("0"), 0) end
  return byte(digits) == byte("-") and -ffi.cast("int64_t", integer) or integer
end

---@param directive string Such as "%5.2f".
local function convert(directive, value, argument_number)
  local letter, digits = sub(directive, -1), digits_of[value]
  if letter == "p" then return (type(value)) end
  if letter == "s" or letter == "q" then
    value = text.of(value)
    charge_bytes(4 * #value)
  elseif digits then
    if byte(digits) ~= byte("-") then directive = gsub(directive, "[di]$", "u") end
    value = find(letter, "[diuxXo]") and id_as_integer(digits) or tonumber(digits)
  else
    if type(value) == "string" then charge_bytes(4 * #value) end
    value = tonumber(value)
      or error("bad argument #" .. argument_number .. " to 'format' (number expected, got " .. type(value) .. ")")
  end
  return (format(directive, value))
end

local function is_flag_or_width(code)
  return code ~= nil and code <= byte("9") and code ~= byte("%")
end

local function format_values(template, values, count)
  template = argument(template, 1, "format")
  charge_bytes(4 * #template)
  local parts, used, at = {}, 0, 1
  while true do
    local start = find(template, "%", at, true)
    parts[#parts + 1] = sub(template, at, start and start - 1 or -1)
    if not start then return (concat(parts)) end
    at = start + 1
    while is_flag_or_width(byte(template, at)) do at = at + 1 end
    charge(4)
    if sub(template, start, at) == "%%" then
      parts[#parts + 1] = "%"
    else
      used = used + 1
      if used > count then error("bad argument #" .. used + 1 .. " to 'format' (no value)") end
      parts[#parts + 1] = convert(sub(template, start, at), values[used], used + 1)
    end
    at = at + 1
  end
end

-- The loop is in a function of its own, because a trace cannot leave a loop and then a vararg function.
function strings.format(template, ...)
  return format_values(template, { ... }, select("#", ...))
end

return strings
