-- Lua 5.3's utf8 library.
local charge = require("budget").charge
local tables = require "tables"
local argument = require("text").argument

local byte, char, floor, concat = string.byte, string.char, math.floor, table.concat

local LAST_CODE = 0x10FFFF
-- By length in bytes.
local LEAD_BITS = { 0, 0xC0, 0xE0, 0xF0 }
local FIRST_CODE = { 0, 0x80, 0x800, 0x10000 }

local utf8 = { charpattern = "[\0-\x7F\xC2-\xF4][\x80-\xBF]*" }

local function continues(subject, at)
  local code = byte(subject, at)
  return code ~= nil and code >= 0x80 and code < 0xC0
end

---@return integer? code Nil where the bytes are not UTF-8.
---@return integer? next_at
local function decode(subject, at)
  charge(1)
  local lead = byte(subject, at)
  if continues(subject, at) then return nil end
  local length = lead < 0x80 and 1 or lead < 0xE0 and 2 or lead < 0xF0 and 3 or 4
  local code = lead - LEAD_BITS[length]
  for i = at + 1, at + length - 1 do
    if not continues(subject, i) then return nil end
    code = code * 64 + byte(subject, i) - 0x80
  end
  if code < FIRST_CODE[length] or code > LAST_CODE then return nil end
  return code, at + length
end

local function position(subject, at, lowest, highest, name)
  at = floor(at < 0 and #subject + at + 1 or at)
  if at >= lowest and at <= highest then return at end
  error("bad argument to '" .. name .. "' (position out of range)")
end

local function encode(code)
  if not (code >= 0 and code <= LAST_CODE) then error("bad argument to 'char' (value out of range)") end
  local length, tail = code < 0x80 and 1 or code < 0x800 and 2 or code < 0x10000 and 3 or 4, ""
  for _ = 2, length do
    code, tail = floor(code / 64), char(0x80 + code % 64) .. tail
  end
  return char(LEAD_BITS[length] + code) .. tail
end

function utf8.char(...)
  local parts = { ... }
  charge(2 * #parts)
  for i = 1, select("#", ...) do parts[i] = encode(parts[i]) end
  return concat(parts)
end

function utf8.len(subject, first, last)
  subject = argument(subject, 1, "len")
  local at, count = position(subject, first or 1, 1, #subject + 1, "len"), 0
  last = position(subject, last or -1, -math.huge, #subject, "len")
  while at <= last do
    local code, next_at = decode(subject, at)
    if not code then return nil, at end
    at, count = next_at, count + 1
  end
  return count
end

function utf8.codepoint(subject, first, last)
  subject = argument(subject, 1, "codepoint")
  local at, codes = position(subject, first or 1, 1, math.huge, "codepoint"), {}
  last = position(subject, last or at, -math.huge, #subject, "codepoint")
  while at <= last do
    codes[#codes + 1], at = decode(subject, at)
    if not at then error("invalid UTF-8 code") end
  end
  return tables.unpack(codes)
end

local function next_code(subject, at)
  at = at == 0 and 1 or select(2, decode(subject, at))
  if at > #subject then return nil end
  return at, decode(subject, at) or error("invalid UTF-8 code")
end

function utf8.codes(subject)
  return next_code, argument(subject, 1, "codes"), 0
end

function utf8.offset(subject, count, from)
  subject = argument(subject, 1, "offset")
  local at = position(subject, from or (count >= 0 and 1 or #subject + 1), 1, #subject + 1, "offset")
  local direction = count > 0 and 1 or -1
  local function settle()
    while at > 1 and continues(subject, at) do
      charge(1)
      at = at + direction
    end
  end
  if count ~= 0 and continues(subject, at) then error("initial position is a continuation byte") end
  settle()
  for _ = 1, count > 0 and count - 1 or -count do
    charge(1)
    at = at + direction
    if at < 1 or at > #subject + 1 then return nil end
    settle()
  end
  return at
end

return utf8
