-- Runs the user's code, and turns its errors into messages that name a line of the user's files.
local natives = require "swarm.natives"

local faults = {}

-- The codecs start an error with their own name when the fault lies in the bytes.
local DECODERS = { "from_json", "from_msgpack", "from_base64", "from_hex", "decode", "inflate", "decrypt" }

--- What ends a hook when something that it waited for went wrong. That has been counted already.
---@class swarm.Stop
---@field kind string
---@field detail string
local Stop = {}

function Stop:__tostring() return self.kind .. ": " .. self.detail end

---@param kind string
---@param detail string
---@return swarm.Stop
function faults.stop(kind, detail) return setmetatable({ kind = kind, detail = detail }, Stop) end

function faults.is_stop(problem) return getmetatable(problem) == Stop end

--- Lua shortens long paths in its messages.
---@param message string
---@param short string
---@param file string
---@return string? message With the whole path, if it starts with that file.
function faults.with_whole_path(message, short, file)
  if message:sub(1, #short + 1) == short .. ":" then return file .. message:sub(#short + 1) end
  return nil
end

--- An error handler. Only the user's chunks have names that start with "@".
---@param problem any
---@return string|swarm.Stop
function faults.locate(problem)
  if faults.is_stop(problem) then return problem end
  local message = tostring(problem):gsub("^swarm%.%a+:%d+: ", "")
  local place
  for level = 2, 100 do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    if frame.source:sub(1, 1) == "@" then
      local placed = faults.with_whole_path(message, frame.short_src, frame.source:sub(2))
      if placed then return placed end
      place = place or ("%s:%d: "):format(frame.source:sub(2), frame.currentline)
    end
  end
  return (place or "") .. message
end

--- A hook that ended in a tail call has left no frame, so its first line stands in.
---@param hook function
---@param message string
---@return string
function faults.within(hook, message)
  local defined = debug.getinfo(hook, "S")
  if message:find("^[^\n]-:%d+: ") or defined.source:sub(1, 1) ~= "@" then return message end
  return ("%s:%d: %s"):format(defined.source:sub(2), defined.linedefined, message)
end

---@param hook function
---@param problem any As `locate` gave it.
---@return string kind
---@return string message
function faults.describe(hook, problem)
  local message = faults.within(hook, tostring(problem))
  for _, decoder in ipairs(DECODERS) do
    if message:find("^[^\n]-:%d+: " .. decoder .. ": ") then return "bad_message", message end
  end
  return "adapter_fault", message
end

---@param hook function
---@param problem any
function faults.record(hook, problem)
  if not faults.is_stop(problem) then natives.error(faults.describe(hook, problem)) end
end

--- Calls a function that does not wait, and records any fault.
---@param hook function
---@return any result
function faults.call(hook, ...)
  local ok, result = xpcall(hook, faults.locate, ...)
  if ok then return result end
  faults.record(hook, result)
  return nil
end

--- Calls one hook from another. Its fault is recorded, and only a stop ends the outer one too.
---@param hook function
function faults.call_within_hook(hook, ...)
  local ok, problem = xpcall(hook, faults.locate, ...)
  if faults.is_stop(problem) then error(problem) end
  if not ok then faults.record(hook, problem) end
end

---@param value any
---@param kind string
---@param what string
function faults.expect(value, kind, what)
  if type(value) ~= kind then error(("%s must be a %s, not %s"):format(what, kind, type(value)), 0) end
end

---@param number number
---@param least integer
---@param most integer
---@param what string
---@return integer number
function faults.whole(number, least, most, what)
  if number >= least and number <= most and number % 1 == 0 then return number end
  error(("%s must be a whole number from %d to %.0f"):format(what, least, most), 0)
end

--- Refuses a table with a key that is not among `known`.
---@param subject table
---@param what string
---@param known table<string, string> Each key's type.
function faults.check_fields(subject, what, known)
  for key, value in pairs(subject) do
    if not known[key] then
      local names = {}
      for name in pairs(known) do names[#names + 1] = name end
      table.sort(names)
      error(("%s has no field '%s'. It has %s"):format(what, tostring(key), table.concat(names, ", ")), 0)
    elseif type(value) ~= known[key] then
      error(("'%s' of %s must be a %s, not a %s"):format(key, what, known[key], type(value)), 0)
    end
  end
end

return faults
