-- `bb`: the agent whose call is running. There is one object for all agents; `frame.row` says who it is now.
local ffi = require "ffi"
local budget = require "budget"
local host = require "host"
local digits_of = require("ids").digits_of
local pass = require("hooks").pass
local numbers = require "numbers"
local text = require "text"
local values = require "values"

local type, next, error, rawequal, rawget = type, next, error, rawequal, rawget
local floor, band = math.floor, require("bit").band
local frame, decode, encode, iterate = host.frame, values.decode, values.encode, values.iterate
local charge, charge_bytes, stop = budget.charge, budget.charge_bytes, budget.stop
local get_slot, set_slot, add_argument, send_command = host.get_slot, host.set_slot, host.add_argument, host.send_command

local COMMAND_LIMIT, STAGED_ROOM = host.command_limit(), 1024
local REQUEST_STATUS = { [0] = "running", "success", "failure" }

local slots, words = {}, {} -- The version's numbers for keys, and for the names in commands.
local memory = nil -- Once the running call has asked for it.

local blackboard = {}

---@param keys [string, integer][] Each name and its slot.
---@param names [string, integer][] Each name and its word.
function blackboard.bind(keys, names)
  for _, pair in ipairs(keys) do slots[pair[1]] = pair[2] end
  for _, pair in ipairs(names) do words[pair[1]] = pair[2] end
end

--- Ends a call.
---@param keep boolean Whether the node goes on.
function blackboard.put_memory_away(keep)
  if memory == nil then return end
  local kept = memory
  memory = nil
  if keep and host.set_memory(encode(kept, "the node's memory")) == 0 then stop() end
end

local function name(value, method, what)
  if type(value) ~= "string" then
    error("bb:" .. method .. " needs a string as its " .. what .. ", not " .. type(value)
      .. " (and a colon, as in bb:" .. method .. ")")
  end
  charge_bytes(#value)
  return value, #value
end

local function id(value, method)
  if digits_of[value] or (type(value) == "number" and value >= 0 and floor(value) == value) then
    return encode(value, "the id")
  end
  error("bb:" .. method .. " needs an id, not " .. (type(value) == "number" and value or type(value)))
end

local methods = {}

function methods.get(_, key, default)
  local slot = slots[key]
  local value
  if slot then
    local raw = frame.vars[slot][frame.row]
    if raw == raw then return raw end
    value = decode(raw)
    if type(value) == "nil" then value = decode(get_slot(slot)) end
  else
    value = decode(host.get(name(key, "get", "key")))
  end
  if type(value) == "nil" then return default end
  return value
end

function methods.set(_, key, value, notify)
  local slot = slots[key]
  if slot then
    if set_slot(slot, encode(value, "the value")) == 0 then stop() end
  else
    name(key, "set", "key")
    if host.set(key, #key, encode(value, "the value")) == 0 then stop() end
  end
  if notify == true then host.notify(key, #key) end
end

function methods.setLocal(_, key, value)
  name(key, "setLocal", "key")
  if host.set_local(key, #key, encode(value, "the value")) == 0 then stop() end
end

function methods.entity(_, entity, key)
  local slot = slots[key]
  if not slot then
    name(key, "entity", "key")
  elseif type(entity) == "number" then
    local shortcut = frame.entity_shortcuts[band(entity, frame.entity_mask)]
    if shortcut.id == entity then
      local raw = frame.entity_columns[slot][shortcut.place]
      if raw == raw then return raw end
      local value = decode(raw)
      if type(value) ~= "nil" then return value end
    end
  end
  if type(entity) == "nil" then return nil end
  return decode(host.entity(id(entity, "entity"), key, #key))
end

function methods.events(_, event)
  return decode(host.take_events(name(event, "events", "event"))) or {}
end

function methods.send(_, to, event, data)
  name(event, "send", "event")
  local address = (to == "group" or to == "world") and encode(to, "the address") or id(to, "send")
  if host.send_event(address, event, #event, encode(data, "the event's data")) == 0 then stop() end
end

-- Short scalars under names that the version knows are handed over one by one; anything else, as one value.
local irregular = false

local function stage_argument(args, _, previous)
  local key, value = next(args, previous)
  if type(key) == "nil" then return nil end
  local word, kind = words[key], type(value)
  if word and (kind == "number" or kind == "boolean" or (kind == "string" and #value < 64) or digits_of[value]) then
    add_argument(word, values.encode_free(value))
    return key
  end
  irregular = true
  return nil
end

---@return integer count Of the frame's fields, with this one.
local function stage_field(count, args, key)
  local value = rawget(args, key) -- No script may run while the frame holds raw values.
  if type(value) == "nil" then return count end
  if type(value) ~= "number" or value ~= value then value = encode(value, "args." .. key) end
  frame.fields[count].name, frame.fields[count].value = words[key] or host.word(key, #key), value
  return count + 1
end

--- A script that writes its table in the call has been rewritten to pass `hooks.pass` and the sorted field names.
---@return number id Of an awaited command.
local function command(method, awaited, action, args, mark, a, b, c, d, e, f)
  local word = words[action] or host.word(name(action, method, "action"))
  local count = 0
  if rawequal(mark, pass) then
    if a then count = stage_field(count, args, a) end
    if b then count = stage_field(count, args, b) end
    if c then count = stage_field(count, args, c) end
    if d then count = stage_field(count, args, d) end
    if e then count = stage_field(count, args, e) end
    if f then count = stage_field(count, args, f) end
  elseif type(args) == "table" then
    irregular = false
    iterate(stage_argument, args)
    if irregular then host.set_arguments(encode(args, "args", values.DEPTH + 1)) end
  elseif type(args) ~= "nil" then
    error("bb:" .. method .. " needs a table as its args, not " .. type(args))
  end
  local sent = send_command(word, awaited, count)
  if sent == 0 then stop() end
  return sent
end

function methods.emit(_, action, args, mark, a, b, c, d, e, f)
  local word = type(args) == "nil" and words[action]
  if word then
    local row, count = frame.row, frame.staged_count
    local sent = frame.commands_sent[row]
    if sent < COMMAND_LIMIT and count < STAGED_ROOM then
      frame.commands_sent[row], frame.staged_count = sent + 1, count + 1
      frame.staged_actions[count], frame.staged_rows[count] = word, row
      return
    end
  end
  command("emit", 0, action, args, mark, a, b, c, d, e, f)
end

function methods.request(_, ...)
  return command("request", 1, ...)
end

function methods.cancel(_, request)
  host.cancel(id(request, "cancel"))
end

local function unpack_from(items, index, count)
  if index > count then return end
  if index == count then return (decode(items[index - 1])) end
  return decode(items[index - 1]), unpack_from(items, index + 1, count)
end

function methods.result(_, request)
  local status = REQUEST_STATUS[host.request_status(id(request, "result"))]
  if status == "running" then return status end
  local items = ffi.cast("const double*", host.contents(host.returned()))
  charge(frame.length * frame.length / 16)
  return status, unpack_from(items, 1, frame.length)
end

function methods.memory()
  memory = memory or decode(host.memory()) or {}
  return memory
end

function methods.id()
  return (decode(host.agent_id()))
end

function methods.now()
  return frame.now
end

function methods.tick()
  return frame.tick
end

function methods.children()
  return (host.child_count())
end

function methods.random(_, low, high)
  return numbers.random(low, high)
end

--- The line is made even if the log is full, so that the call costs the same whatever others have logged.
function blackboard.print(...)
  local line = text.line(...)
  host.log(line, #line)
end

function methods.log(_, ...)
  blackboard.print(...)
end

-- The JIT takes a metatype's methods as constants, where it would have to look a table's up.
ffi.cdef "struct bb {};"
blackboard.bb = ffi.metatype("struct bb", {
  __index = methods,
  __newindex = function() error("bb has no fields; write bb:set(key, value)") end,
})()

return blackboard
