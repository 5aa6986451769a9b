-- What the swarm calls.
local actions = require "swarm.actions"
local faults = require "swarm.faults"
local make_framer = require "swarm.framing"
local make_link = require "swarm.bot"
local natives = require "swarm.natives"
local packets = require "swarm.packets"
local schedule = require "swarm.schedule"
local settings = require "swarm.settings"
local sockets = require "swarm.sockets"
local tasks = require "swarm.tasks"
local visits = require "swarm.visits"

local links = visits.links
local entries = { watch = packets.watch }

-- Each collection walks every bot, so it pays to let more garbage gather than Lua would.
collectgarbage("setpause", 400)

-- Standard output is the report's.
function _G.print(...)
  local words = {}
  for index = 1, select("#", ...) do words[index] = tostring((select(index, ...))) end
  natives.log(table.concat(words, " "))
end

local function check_adapter(adapter)
  if type(adapter) ~= "table" then error("an adapter must end by returning its table of hooks", 0) end
  faults.check_fields(adapter, "an adapter", {
    framing = "table", commands = "table", command = "function", start = "function", connect = "function",
    receive = "function", cancel = "function", leave = "function", close = "function", describe = "function",
  })
  if not adapter.receive and not adapter.start and settings.target.scheme:sub(1, 4) ~= "http" then
    error("an adapter needs a 'receive' function", 0)
  end
  for name, handler in pairs(adapter.commands or {}) do
    if type(handler) ~= "function" then error(("commands.%s must be a function"):format(tostring(name)), 0) end
  end
  settings.adapter, settings.framer = adapter, make_framer(adapter.framing)
end

---@param given swarm.Settings
function entries.load(given)
  for name, value in pairs(given) do settings[name] = value end
  local file = settings.file
  math.randomseed(settings.seed)
  settings.folder = file:match("^.*/") or "./"
  package.path = settings.folder .. "?.lua;" .. settings.folder .. "?/init.lua;" .. package.path
  package.cpath = settings.folder .. "?.so;" .. package.cpath
  package.loaded.swarm = require "swarm.library"
  local chunk, problem = loadstring(natives.read_source(file), "@" .. file)
  if not chunk then
    local short = debug.getinfo(assert(loadstring("", "@" .. file)), "S").short_src
    error(faults.with_whole_path(problem, short, file) or problem, 0)
  end
  local ok, result = xpcall(chunk, faults.locate)
  if not ok then error(tostring(result), 0) end
  ok, problem = pcall(check_adapter, result)
  if not ok then error(file .. ": " .. problem, 0) end
end

---@param slot integer
---@param due number
---@param id integer
---@param tree string
---@param vars table?
---@param account table?
function entries.arrive(slot, due, id, tree, vars, account)
  schedule.tick_due = due
  visits.start(make_link(slot, { id = id, tree = tree, vars = vars or {}, account = account }))
  visits.settle()
  schedule.tick_due = nil
end

---@param slot integer
function entries.leave(slot)
  local link = links[slot]
  visits.send_away(link)
  visits.settle(link)
end

-- These take a connection's number, and pass the rest of their arguments to that one's handler.
for _, event in ipairs { "opened", "received", "answered", "ended" } do
  entries[event] = function(id, first, second, third, fourth)
    local socket = sockets.by_id[id]
    socket.private_events[event](socket, first, second, third, fourth)
    visits.settle(socket.private_link)
  end
end

---@type swarm.Ending
local function after_command(_, handler, action, ok, problem)
  action.private_is_handled = false
  if ok then return end
  if faults.is_stop(problem) then return actions.give_up(action) end
  actions.fault(action, faults.describe(handler, problem))
end

---@param slot integer
---@param name string
---@param args table
---@param id integer? If the tree awaits it.
function entries.command(slot, name, args, id)
  local link, adapter = links[slot], settings.adapter
  if link.stage ~= "playing" then return end
  local action = actions.begin(link, name, schedule.tick_due, id)
  local handler = adapter.commands and adapter.commands[name] or adapter.command
  if not handler then
    local message = "%s: the tree %s sent '%s', and the adapter has no commands.%s"
    return actions.fault(action, "adapter_fault", message:format(settings.file, link.bot.tree, name, name))
  end
  action.private_is_handled = true
  tasks.run(link, after_command, handler, args, action)
end

--- The tree no longer waits. The clock does, since the game still owes an answer.
---@param slot integer
---@param id integer
function entries.cancel(slot, id)
  local link, hook = links[slot], settings.adapter.cancel
  for _, action in ipairs(link.open) do
    if action.private_command == id then
      action.private_command = nil
      if hook then tasks.run(link, tasks.record_fault, hook, action) end
      return
    end
  end
end

--- Runs timers and timeouts. They go by the tick's due time, so that a swarm that is behind reads first.
---@param due number
function entries.begin_tick(due)
  schedule.tick_due = due
  schedule.run_until(due, visits.settle)
  actions.expire(due, visits.settle)
end

--- No bot departs between two commands, as the second may be for it.
function entries.end_tick()
  visits.settle()
  schedule.tick_due = nil
  if packets.watches then packets.flush() end
end

return entries
