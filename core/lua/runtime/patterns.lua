-- string.find, match, gmatch and gsub, on the metered matcher of pattern.hpp.
local ffi = require "ffi"
local budget = require "budget"
local host = require "host"
local text = require "text"

local type, error, tonumber, max, floor = type, error, tonumber, math.max, math.floor
local sub, byte, raw_find, concat = string.sub, string.byte, string.find, table.concat
local charge, charge_bytes, remaining = budget.charge, budget.charge_bytes, budget.remaining
local argument, find_match = text.argument, host.find_match

local found = ffi.new "struct match"
local PATTERN, UNANCHORED, PLAIN = 0, 1, 2 -- Search in pattern.hpp.

local function search(subject, pattern, from, how)
  local matched = find_match(subject, #subject, pattern, #pattern, from, how, remaining(), found) ~= 0
  charge(found.steps + 1)
  if found.error ~= nil then error(ffi.string(found.error)) end
  return matched
end

local function slice(subject, span)
  if span.length < 0 then return span.start + 1 end
  charge_bytes(span.length)
  return (sub(subject, span.start + 1, span.start + span.length))
end

local function captures_from(subject, index)
  if index >= found.capture_count then return end
  return slice(subject, found.captures[index]), captures_from(subject, index + 1)
end

local function captures_or_whole(subject)
  if found.capture_count == 0 then return slice(subject, found.whole) end
  return captures_from(subject, 0)
end

local function offset_of(init, subject, name)
  if init == nil then return 0 end
  init = floor(tonumber(init) or error("bad argument #3 to '" .. name .. "' (number expected)"))
  if init < 0 then return max(#subject + init, 0) end
  return init > #subject and #subject or init > 0 and init - 1 or 0
end

local patterns = {}

function patterns.find(subject, pattern, init, plain)
  subject, pattern = argument(subject, 1, "find"), argument(pattern, 2, "find")
  local from = offset_of(init, subject, "find")
  charge_bytes(#pattern)
  plain = plain or not raw_find(pattern, "[%^$*+?.([%%-]")
  if not search(subject, pattern, from, plain and PLAIN or PATTERN) then return nil end
  return found.whole.start + 1, found.whole.start + found.whole.length, captures_from(subject, 0)
end

function patterns.match(subject, pattern, init)
  subject, pattern = argument(subject, 1, "match"), argument(pattern, 2, "match")
  if not search(subject, pattern, offset_of(init, subject, "match"), PATTERN) then return nil end
  return captures_or_whole(subject)
end

function patterns.gmatch(subject, pattern)
  subject, pattern = argument(subject, 1, "gmatch"), argument(pattern, 2, "gmatch")
  local from = 0
  return function()
    if not search(subject, pattern, from, UNANCHORED) then return nil end
    from = found.whole.start + max(found.whole.length, 1)
    return captures_or_whole(subject)
  end
end

local function expand(subject, template)
  local parts, at = {}, 1
  while true do
    local escape = raw_find(template, "%", at, true)
    charge_bytes((escape or #template) - at + 64)
    parts[#parts + 1] = sub(template, at, escape and escape - 1)
    if not escape then return (concat(parts)) end
    local index = (byte(template, escape + 1) or 0) - byte("0")
    if index == 0 or (index == 1 and found.capture_count == 0) then
      parts[#parts + 1] = slice(subject, found.whole)
    elseif index < 0 or index > 9 then
      parts[#parts + 1] = sub(template, escape + 1, escape + 1)
    elseif index <= found.capture_count then
      parts[#parts + 1] = slice(subject, found.captures[index - 1])
    else
      error("invalid capture index")
    end
    at = escape + 2
  end
end

local function replacement_for(subject, replacement)
  if type(replacement) == "string" then return expand(subject, replacement) end
  local whole = slice(subject, found.whole)
  local value
  if type(replacement) == "table" then
    value = replacement[(captures_or_whole(subject))]
  else
    value = replacement(captures_or_whole(subject))
  end
  local kind = type(value)
  if value and kind ~= "string" and kind ~= "number" and kind ~= "cdata" then
    error("invalid replacement value (a " .. kind .. ")")
  end
  return value and text.of(value) or whole
end

function patterns.gsub(subject, pattern, replacement, most)
  subject, pattern = argument(subject, 1, "gsub"), argument(pattern, 2, "gsub")
  if type(replacement) ~= "table" and type(replacement) ~= "function" then
    replacement = argument(replacement, 3, "gsub")
  end
  most = most == nil and math.huge or tonumber(most) or error("bad argument #4 to 'gsub' (number expected)")
  if byte(pattern) == byte("^") and most > 1 then most = 1 end
  local parts, count, copied, from = {}, 0, 0, 0
  while count + 1 <= most and search(subject, pattern, from, PATTERN) do
    local start, length = found.whole.start, found.whole.length
    count = count + 1
    parts[2 * count - 1] = sub(subject, copied + 1, start)
    parts[2 * count] = replacement_for(subject, replacement)
    charge_bytes(#parts[2 * count])
    copied, from = start + length, start + max(length, 1)
  end
  parts[2 * count + 1] = sub(subject, copied + 1)
  charge_bytes(#subject)
  return text.join(parts, ""), count
end

return patterns
