-- Runs the user's code, and turns its errors into messages that name a line of the user's files.
local natives = require "swarm.natives"

local faults = {}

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
---@return string
function faults.locate(problem)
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

--- Calls a hook, if there is one, and records any fault.
---@param hook function?
---@return any result
function faults.call(hook, ...)
  if not hook then return nil end
  local ok, result = xpcall(hook, faults.locate, ...)
  if ok then return result end
  natives.error("adapter_fault", faults.within(hook, tostring(result)))
  return nil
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
