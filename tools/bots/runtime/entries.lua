-- What the swarm calls. The list at the end is in the order of AdapterEntry.
local actions = require "swarm.actions"
local faults = require "swarm.faults"
local make_framer = require "swarm.framing"
local make_link = require "swarm.bot"
local natives = require "swarm.natives"
local schedule = require "swarm.schedule"

local HEADER_ALLOWANCE = 16

-- Each collection walks every bot, so it pays to let more garbage gather than Lua would.
collectgarbage("setpause", 400)

local adapter, adapter_file, framer
---@type table<integer, swarm.Link>
local links = {}

package.loaded.swarm = {
  pack = natives.pack, unpack = natives.unpack, to_json = natives.to_json, from_json = natives.from_json,
  integer = natives.integer, now = natives.now,
}

-- Standard output is the report's.
function _G.print(...)
  local words = {}
  for index = 1, select("#", ...) do words[index] = tostring((select(index, ...))) end
  natives.log(table.concat(words, " "))
end

local function check_adapter()
  if type(adapter) ~= "table" then error("an adapter must end by returning its table of hooks", 0) end
  faults.check_fields(adapter, "an adapter", {
    framing = "table", commands = "table", command = "function", connect = "function", receive = "function",
    cancel = "function", leave = "function", close = "function",
  })
  if not adapter.receive then error("an adapter needs a 'receive' function", 0) end
  for name, handler in pairs(adapter.commands or {}) do
    if type(handler) ~= "function" then error(("commands.%s must be a function"):format(tostring(name)), 0) end
  end
  framer = make_framer(adapter.framing)
end

---@param file string
---@param timeout number
---@param tick_seconds number
---@param seed number
local function load_adapter(file, timeout, tick_seconds, seed)
  adapter_file, actions.timeout, actions.tick_seconds = file, timeout, tick_seconds
  math.randomseed(seed)
  local folder = file:match("^.*/") or "./"
  package.path = folder .. "?.lua;" .. folder .. "?/init.lua;" .. package.path
  package.cpath = folder .. "?.so;" .. package.cpath
  local chunk, problem = loadstring(natives.read_source(file), "@" .. file)
  if not chunk then
    local short = debug.getinfo(assert(loadstring("", "@" .. file)), "S").short_src
    error(faults.with_whole_path(problem, short, file) or problem, 0)
  end
  local ok, result = xpcall(chunk, faults.locate)
  if not ok then error(result, 0) end
  adapter = result
  ok, problem = pcall(check_adapter)
  if not ok then error(file .. ": " .. problem, 0) end
end

--- A bot that is to go waits for its answers, says goodbye, waits for any answer to that, and hangs up.
---@param link swarm.Link
local function go_on_leaving(link)
  if link.stage == "finishing" and link.waiting == 0 then
    link.stage = "leaving"
    faults.call(adapter.leave, link.bot)
  end
  if link.stage == "leaving" and link.waiting == 0 then link.bot:close() end
end

---@param slot integer
---@param id integer
---@param tree string
---@param vars table?
local function opened(slot, id, tree, vars)
  links[slot] = make_link(slot, framer, { id = id, tree = tree, vars = vars or {} })
  faults.call(adapter.connect, links[slot].bot)
end

--- The rest of the stream cannot be cut into packets.
---@param link swarm.Link
---@param message string
local function lose_framing(link, message)
  natives.error(adapter.framing.split and "adapter_fault" or "framing", faults.within(framer.split, message))
  link.bot:close()
end

---@param slot integer
---@param bytes string
local function received(slot, bytes)
  local link, position = links[slot], 1
  bytes = link.unread .. bytes
  while position <= #bytes and link.stage ~= "closed" do
    local ok, packet, after = xpcall(framer.split, faults.locate, bytes, position)
    if not ok then return lose_framing(link, packet) end
    if packet == nil then break end
    if type(after) ~= "number" or after <= position then
      return lose_framing(link, "'split' must return a packet and the position after it")
    end
    position = after
    faults.call(adapter.receive, link.bot, packet)
  end
  link.unread = bytes:sub(position)
  if #link.unread > framer.limit + HEADER_ALLOWANCE then
    return lose_framing(link, ("no packet ends within the framing's 'limit' of %d bytes"):format(framer.limit))
  end
  go_on_leaving(link)
end

---@param slot integer
---@param name string
---@param args table
---@param id integer? If the tree awaits it.
local function command(slot, name, args, id)
  local link = links[slot]
  if link.stage ~= "playing" then return end
  local action = actions.begin(link, name, schedule.tick_due, id)
  local handler = adapter.commands and adapter.commands[name] or adapter.command
  if not handler then
    local message = "%s: the tree %s sent '%s', and the adapter has no commands.%s"
    return actions.fault(action, message:format(adapter_file, link.bot.tree, name, name))
  end
  local ok, problem = xpcall(handler, faults.locate, link.bot, args, action)
  if not ok then actions.fault(action, faults.within(handler, tostring(problem))) end
end

--- The tree no longer waits. The clock does, since the game still owes an answer.
---@param slot integer
---@param id integer
local function cancel(slot, id)
  local link = links[slot]
  for _, action in ipairs(link.open) do
    if action.private_command == id then
      action.private_command = nil
      faults.call(adapter.cancel, link.bot, action)
      return
    end
  end
end

--- Runs timers and timeouts. They go by the tick's due time, so that a swarm that is behind reads first.
---@param due number
local function begin_tick(due)
  schedule.tick_due = due
  schedule.run_until(due)
  actions.expire(due, go_on_leaving)
end

local function end_tick()
  schedule.tick_due = nil
end

---@param slot integer
local function leave(slot)
  local link = links[slot]
  if link.stage == "playing" then link.stage = "finishing" end
  go_on_leaving(link)
end

---@param slot integer
---@param reason string? Nil if the bot hung up.
local function closed(slot, reason)
  local link = links[slot]
  local expected = link.stage == "closed" or link.stage == "leaving"
  links[slot], link.stage = nil, "closed"
  expected = faults.call(adapter.close, link.bot, reason) == true or expected
  if not expected then natives.error("disconnected", reason or "") end
  actions.abandon(link)
end

return { load_adapter, opened, received, begin_tick, command, cancel, end_tick, leave, closed }
