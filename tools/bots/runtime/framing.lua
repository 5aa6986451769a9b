-- Cuts a stream into packets, and wraps packets for sending.
local codecs = require "swarm.codecs"
local faults = require "swarm.faults"

local pack, unpack = codecs.pack, codecs.unpack

---@class swarm.Framer
---@field split? fun(bytes: string, position: integer, ...): string?, integer? A packet and the position after it.
---@field wrap fun(packet: string, ...): string
---@field decrypt? fun(bytes: string, ...): string
---@field encrypt? fun(bytes: string, ...): string
---@field is_own? boolean The adapter wrote `split`.
---@field limit? integer

local function as_it_is(packet) return packet end

---@type swarm.Framer
local NONE = { wrap = as_it_is }

---@param format string
---@param inclusive boolean?
---@param limit integer
local function by_length(format, inclusive, limit)
  local fits, empty = pcall(pack, format, 0)
  if not fits or not format:find("^%s*[<>=]?%s*[bBhHiIlLjJv]%d?%s*$") then
    error(("the framing's 'length' must be the format of one integer, such as \">I2\", not %q"):format(format), 0)
  end
  if inclusive and format:find("v") then error("a varint length cannot be 'inclusive'", 0) end
  local own = inclusive and #empty or 0
  local function split(bytes, position)
    local whole, length, first = pcall(unpack, format, bytes, position)
    if not whole then return nil end
    if type(length) ~= "number" or length < own or length - own > limit then
      error(("a packet's length is %s, and the framing's 'limit' is %d"):format(tostring(length), limit), 0)
    end
    local after = first + length - own
    if after > #bytes + 1 then return nil end
    return bytes:sub(first, after - 1), after
  end
  return split, function(packet) return pack(format, #packet + own) .. packet end
end

---@param delimiter string
local function by_delimiter(delimiter)
  if delimiter == "" then error("the framing's 'delimiter' is empty", 0) end
  local function split(bytes, position)
    local first, last = bytes:find(delimiter, position, true)
    if not first then return nil end
    return bytes:sub(position, first - 1), last + 1
  end
  return split, function(packet) return packet .. delimiter end
end

---@param framing table? As the adapter gives it.
---@return swarm.Framer
return function(framing)
  if not framing then return NONE end
  faults.check_fields(framing, "the framing", {
    length = "string", inclusive = "boolean", delimiter = "string", split = "function", wrap = "function",
    limit = "number", decrypt = "function", encrypt = "function",
  })
  if (framing.length and 1 or 0) + (framing.delimiter and 1 or 0) + (framing.split and 1 or 0) ~= 1 then
    error("the framing needs one of 'length', 'delimiter' and 'split'", 0)
  end
  local limit, split, wrap = framing.limit or 2 ^ 20, framing.split, as_it_is
  if framing.length then split, wrap = by_length(framing.length, framing.inclusive, limit) end
  if framing.delimiter then split, wrap = by_delimiter(framing.delimiter) end
  return {
    split = split, wrap = framing.wrap or wrap, limit = limit, decrypt = framing.decrypt, encrypt = framing.encrypt,
    is_own = framing.split ~= nil,
  }
end
