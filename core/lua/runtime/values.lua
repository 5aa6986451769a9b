-- Copies values between Lua and C++. They cross as "raw" doubles that hold a Value's bits (core/value/value.hpp):
-- a number is itself, and anything else is a NaN, which must never reach a script.
local ffi = require "ffi"
local new_table = require "table.new"
local budget = require "budget"
local host = require "host"
local ids = require "ids"
local order = require "order"
local text = require "text"

local type, next, error, rawequal, floor, to_string = type, next, error, rawequal, math.floor, ffi.string
local cast, band, tonumber = ffi.cast, require("bit").band, tonumber
local frame, contents, digits_of, find_id, word_of = host.frame, host.contents, ids.digits_of, ids.find, ids.word_of
local make_string, make_integer, make_table = host.make_string, host.make_integer, host.make_table
local add_entry, remaining = host.add_entry, budget.remaining
local charge, charge_bytes, BYTES_A_STEP = budget.charge, budget.charge_bytes, budget.BYTES_A_STEP

local NAN_TAG, NULL_TAG, FALSE_TAG, TRUE_TAG, STRING_TAG, LIST_TAG, MAP_TAG =
  0x7FF8, 0x7FF9, 0x7FFA, 0x7FFB, 0x7FFC, 0x7FFD, 0x7FFE
local TOP = ffi.abi("le") and 3 or 0
local bits = ffi.new "union { double raw; uint64_t whole; uint16_t parts[4]; }"
local doubles, chars, words = ffi.typeof "const double*", ffi.typeof "const char*", ffi.typeof "const uint64_t*"
local ADDRESS = 0x0000FFFFFFFFFFF8ULL
local MOST_KNOWN_STRINGS = 4096

local function tagged(tag)
  bits.raw = 0
  bits.parts[TOP] = tag
  return bits.raw
end

local NAN, NULL, FALSE, TRUE = tagged(NAN_TAG), tagged(NULL_TAG), tagged(FALSE_TAG), tagged(TRUE_TAG)

local values = {}

--- Calls `step(a, b, state)` until it returns nil as the state. The first turns are written out, because a
--- loop here would be one trace that every task shares, and would end each task's own.
local function iterate(step, a, b, state)
  state = step(a, b, state)
  if state == nil then return end
  state = step(a, b, state)
  if state == nil then return end
  state = step(a, b, state)
  if state == nil then return end
  state = step(a, b, state)
  if state == nil then return end
  state = step(a, b, state)
  if state == nil then return end
  state = step(a, b, state)
  while state ~= nil do state = step(a, b, state) end
end
values.iterate = iterate

local decode_boxed

-- Lasting strings, each by its address and the other way round, so that C++ need not be asked twice.
local text_at, raw_of_text, known_strings = {}, {}, 0

local function remember(content, raw)
  if known_strings == MOST_KNOWN_STRINGS then return end
  bits.raw = raw
  text_at[tonumber(band(bits.whole, ADDRESS))], raw_of_text[content] = content, raw
  known_strings = known_strings + 1
end

--- A constructor for each size, so that the JIT need not make a table that a script only looks into.
---@param count integer
local function decode_position(tag, at, count)
  charge(count + 1)
  if tag == MAP_TAG then
    charge_bytes(count)
    if count == 2 then return { x = at[1], y = at[3] } end
    return { x = at[1], y = at[3], z = at[5] }
  end
  if count == 3 then return { at[0], at[1], at[2] } end
  if count == 2 then return { at[0], at[1] } end
  return { at[0], at[1], at[2], at[3] }
end

--- `raw` must be decoded before anything can change the place that it came from.
---@param raw number
local function decode(raw)
  if raw == raw then return raw end
  bits.raw = raw
  local tag = bits.parts[TOP]
  if tag == NULL_TAG then return nil end
  if tag == TRUE_TAG then return true end
  if tag == FALSE_TAG then return false end
  if tag == NAN_TAG then return NAN end
  local form = band(bits.parts[3 - TOP], 7)
  if form == 0 then return decode_boxed(raw, tag) end
  local address = band(bits.whole, ADDRESS)
  if tag == LIST_TAG or tag == MAP_TAG then return decode_position(tag, cast(doubles, address), form) end
  if tag ~= STRING_TAG then return find_id(cast(words, address)) or decode_boxed(raw, tag) end
  local content = text_at[tonumber(address)]
  if content then
    charge_bytes(#content)
  else
    content = decode_boxed(raw, tag)
    remember(content, raw)
  end
  return content
end
values.decode = decode

local function decode_item(list, items, index)
  list[index] = decode(items[index - 1])
  return index > 1 and index - 1 or nil
end

local function decode_entry(map, entries, index)
  map[decode(entries[2 * index - 2])] = decode(entries[2 * index - 1])
  return index > 1 and index - 1 or nil
end

function decode_boxed(raw, tag)
  local start = contents(raw)
  local length = frame.length
  if tag == LIST_TAG or tag == MAP_TAG then
    charge(length + 1)
    if length == 0 then return {} end
    local result = tag == LIST_TAG and new_table(length, 0) or new_table(0, length)
    iterate(tag == LIST_TAG and decode_item or decode_entry, result, cast(doubles, start), length)
    return result
  end
  if tag ~= STRING_TAG then return ids.intern(to_string(cast(chars, start), length)) end
  charge_bytes(length)
  return (to_string(cast(chars, start), length))
end

-- A table is walked in whatever order is fastest, so the walk only notes its cost and whether anything was
-- wrong. What that was, explain() finds out in a fixed order.
local work, flawed, abandoned, deepest = 0, false, false, 0
local encode_table

local function encode_string(content)
  local raw = raw_of_text[content]
  if raw then return raw end
  raw = make_string(content, #content)
  if frame.length ~= 0 then remember(content, raw) end
  return raw
end

local function encode_part(value, depth)
  local kind = type(value)
  if kind == "number" then return value == value and value or NAN end
  if kind == "string" then
    work = work + #value / BYTES_A_STEP
    if work <= remaining() then return (encode_string(value)) end
    abandoned = true
    return NULL
  end
  if kind == "boolean" then return value and TRUE or FALSE end
  if kind == "nil" then return NULL end
  if kind == "table" then return encode_table(value, depth + 1) end
  local word = word_of(value)
  if word then return (host.make_id(word)) end
  local digits = digits_of[value]
  if digits then return (make_integer(digits, #digits)) end
  flawed = true
  return NULL
end

local function encode_entry(subject, depth, previous)
  local key, value = next(subject, previous)
  if type(key) == "nil" or abandoned then return nil end
  work = work + 1
  add_entry(encode_part(key, depth), encode_part(value, depth))
  return key
end

function encode_table(subject, depth)
  work = work + 1
  abandoned = abandoned or depth > deepest or work > remaining()
  if abandoned then return NULL end
  local first_entry = host.entry_count()
  iterate(encode_entry, subject, depth)
  local raw = make_table(first_entry)
  flawed = flawed or frame.length < 0
  return raw
end

local function is_key(key)
  if type(key) == "number" then return floor(key) == key and key >= -2 ^ 53 and key <= 2 ^ 53 end
  return type(key) == "string" or digits_of[key] ~= nil
end

local function explain(value, path, depth)
  local kind = type(value)
  if kind == "function" or (kind == "cdata" and not digits_of[value]) then
    error(path .. " is " .. (kind == "function" and "a function" or "the blackboard")
      .. "; only nil, booleans, numbers, strings, ids and tables of them can leave a script")
  end
  if kind ~= "table" then return end
  if depth > deepest then
    error(string.match(path, "^[^.]*") .. " holds itself, or is nested more than " .. deepest .. " deep")
  end
  for _, key in ipairs(order.keys_of(value)) do
    if not is_key(key) then error(path .. " has a key that is neither a string nor a whole number") end
    local name = text.of(key)
    if not rawequal(name, key) and rawget(value, name) ~= nil then
      error(path .. " has the key " .. name .. " both as a number and as a string")
    end
    explain(rawget(value, key), path .. "." .. string.sub(name, 1, 40), depth + 1)
  end
end

local VALUE_DEPTH = host.depth_limit()
values.DEPTH = VALUE_DEPTH

--- The result lasts until it is handed to C++.
---@param what string Names the value in an error.
---@param most_depth? integer
---@return number raw
function values.encode(value, what, most_depth)
  if type(value) == "number" and value == value then return value end
  work, flawed, abandoned, deepest = 0, false, false, most_depth or VALUE_DEPTH
  local raw = encode_part(value, 0)
  if flawed or abandoned then
    host.drop_values()
    charge(abandoned and work <= remaining() and budget.LIMIT / 100 or work)
    explain(value, what, 1)
    error(what .. " cannot leave the script")
  end
  charge(work)
  return raw
end

--- Like encode(), for a short scalar that cannot fail, and at no charge.
function values.encode_free(value)
  if type(value) == "string" then return (encode_string(value)) end
  return encode_part(value, 0)
end

--- A value that C++ gave to the entry point now running.
function values.given()
  budget.lift()
  return decode(host.given())
end

return values
