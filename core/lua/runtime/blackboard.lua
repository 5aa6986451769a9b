-- `bb`: the agent whose call is running. There is one object for all agents; `frame.row` says who it is now.
local ffi = require "ffi"
local budget = require "budget"
local commands = require "commands"
local host = require "host"
local ids = require "ids"
local numbers = require "numbers"
local text = require "text"
local values = require "values"
local views = require "views"

local type, error, rawequal, floor, rshift = type, error, rawequal, math.floor, require("bit").rshift
local digits_of, word_of, SPREAD = ids.digits_of, ids.word_of, ids.SPREAD
local cast, is_type, int64, uint64 = ffi.cast, ffi.istype, ffi.typeof "int64_t", ffi.typeof "uint64_t"
local frame, get_slot, set_slot, decode, encode = host.frame, host.get_slot, host.set_slot, values.decode, values.encode
local charge, charge_bytes, stop = budget.charge, budget.charge_bytes, budget.stop
local words, send, stage = commands.words, commands.send, commands.stage
local let_go = views.let_go

local REQUEST_STATUS = { [0] = "running", "success", "failure" }

local slots = {} -- The version's number for each key that has a column.
local memory = nil -- Once the running call has asked for it.

local blackboard = {}

---@param keys [string, integer][] Each name and its slot.
---@param names [string, integer][] Each name and its word.
function blackboard.bind(keys, names)
  for _, pair in ipairs(keys) do slots[pair[1]] = pair[2] end
  for _, pair in ipairs(names) do words[pair[1]] = pair[2] end
end

--- Begins a call. One that faulted may have left its memory out.
function blackboard.forget_memory()
  memory = nil
  let_go()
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

---@param shortcut? fun(raw: number): any One of the two in views.lua.
local function read(slot, default, shortcut)
  local raw = frame.vars[slot][frame.row]
  if raw == raw then return raw end
  local value = shortcut and shortcut(raw) or decode(raw)
  if type(value) == "nil" then value = decode(get_slot(slot)) end
  if type(value) == "nil" then return default end
  return value
end

local function write(slot, value)
  if set_slot(slot, encode(value, "the value")) == 0 then stop() end
end

local bare_id = ffi.new "uint64_t[1]"

--- Whether it comes from views.id_in().
local function is_bare_id(value)
  return type(value) == "cdata" and is_type(uint64, value)
end

local function ask_for_entity(entity, key)
  if type(entity) == "nil" then return nil end
  if is_bare_id(entity) then
    bare_id[0] = entity
    return decode(host.entity(host.make_id(bare_id), key, #key))
  end
  return decode(host.entity(id(entity, "entity"), key, #key))
end

--- As Entities::Shortcuts::find.
---@param number ffi.cdata* A uint64_t.
---@return integer place Negative if it has no shortcut.
local function place_of(number)
  local two = frame.entity_shortcuts + rshift(number * SPREAD, frame.entity_shift)
  if two[0].id == number then return two[0].place end
  return two[1].id == number and two[1].place or -1
end

local function read_entity(slot, entity, key, shortcut)
  local word, place = word_of(entity), -1
  if is_bare_id(entity) then
    place = place_of(entity)
  elseif word then
    place = place_of(word[0])
  elseif type(entity) == "number" and entity >= 0 and entity <= 2 ^ 53 and floor(entity) == entity then
    place = place_of(cast(int64, entity))
  end
  if place >= 0 then
    local raw = frame.entity_columns[slot][place]
    if raw == raw then return raw end
    local value = shortcut and shortcut(raw) or decode(raw)
    if type(value) ~= "nil" then return value end
  end
  return ask_for_entity(entity, key)
end

local methods = {}

function methods.get(_, key, default)
  local slot = slots[key]
  if slot then return (read(slot, default)) end
  local value = decode(host.get(name(key, "get", "key")))
  if type(value) == "nil" then return default end
  return value
end

function methods.set(_, key, value, notify)
  local slot = slots[key]
  if slot then
    write(slot, value)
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
  if slot then return (read_entity(slot, entity, key)) end
  name(key, "entity", "key")
  return ask_for_entity(entity, key)
end

function methods.row(_, table_name, key)
  name(table_name, "row", "table")
  local raw = host.table_row(table_name, #table_name, encode(key, "the key"))
  if frame.length < 0 then error(decode(raw)) end
  return decode(raw)
end

---@param filter? fun(id: Id, distance: number): any
---@param most? integer Stops once it has this many.
---@return Id[]
local function search(method, point, at_point, radius, filter, most)
  if type(radius) ~= "number" then error("bb:" .. method .. " needs a number as its radius, not " .. type(radius)) end
  local found = decode(host.search(encode(point, "the point"), at_point, radius))
  if found == false then stop() end
  if not found then error("bb:" .. method .. ' needs "space" in the game file') end
  local kept, count = {}, 0
  for index = 1, #found, 2 do
    if not filter or filter(found[index], found[index + 1]) then
      count = count + 1
      kept[count] = found[index]
      if count == most then break end
    end
  end
  return kept
end

function methods.near(_, radius, filter)
  return (search("near", nil, 0, radius, filter))
end

function methods.nearest(_, radius, filter)
  return search("nearest", nil, 0, radius, filter, 1)[1]
end

function methods.count_near(_, radius, filter)
  return #search("count_near", nil, 0, radius, filter)
end

function methods.near_point(_, point, radius, filter)
  return (search("near_point", point, 1, radius, filter))
end

function methods.members()
  return (decode(host.members()))
end

function methods.events(_, event)
  return decode(host.take_events(name(event, "events", "event"))) or {}
end

function methods.send(_, to, event, data)
  name(event, "send", "event")
  local address = (to == "group" or to == "world") and encode(to, "the address") or id(to, "send")
  if host.send_event(address, event, #event, encode(data, "the event's data")) == 0 then stop() end
end

function methods.emit(_, action, args, mark, a, b, c, d, e, f)
  local word = words[action]
  if word and type(args) == "nil" and stage(word) then return end
  send("emit", word or host.word(name(action, "emit", "action")), 0, args, mark, a, b, c, d, e, f)
end

function methods.request(_, action, args, mark, a, b, c, d, e, f)
  return send("request", words[action] or host.word(name(action, "request", "action")), 1, args, mark, a, b, c, d, e, f)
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
  local items = cast("const double*", host.contents(host.returned()))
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
  host.log_line(line, #line)
end

function methods.log(_, ...)
  blackboard.print(...)
end

---@return string[]
function blackboard.method_names()
  local names = {}
  for method in pairs(methods) do names[#names + 1] = method end
  return names
end

-- The JIT takes a metatype's methods as constants, where it would have to look a table's up.
ffi.cdef "struct bb {};"
local BB = ffi.metatype("struct bb", {
  __index = methods,
  __newindex = function() error("bb has no fields; write bb:set(key, value)") end,
})()
blackboard.bb = BB

-- Rewritten scripts call these where a key is a literal. What they name `bb` may yet be something of their own.

function blackboard.get_at(bb, slot, key, default, shortcut)
  if rawequal(bb, BB) then return (read(slot, default, shortcut)) end
  if type(default) == "nil" then return bb:get(key) end
  return bb:get(key, default)
end

function blackboard.set_at(bb, slot, key, value)
  if rawequal(bb, BB) then return write(slot, value) end
  return bb:set(key, value)
end

function blackboard.entity_at(bb, slot, entity, key, _, shortcut)
  if rawequal(bb, BB) then return (read_entity(slot, entity, key, shortcut)) end
  return bb:entity(entity, key)
end

return blackboard
