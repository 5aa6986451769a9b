-- The bot that an adapter's hooks are given, and the link behind it, which is the swarm's own.
local actions = require "swarm.actions"
local connections = require "swarm.connections"
local faults = require "swarm.faults"
local http = require "swarm.http"
local natives = require "swarm.natives"
local schedule = require "swarm.schedule"
local sight = require "swarm.sight"
local tasks = require "swarm.tasks"
local visits = require "swarm.visits"

local expect = faults.expect

---@class swarm.Link
---@field slot integer
---@field id integer
---@field bot table
---@field stage "starting"|"playing"|"finishing"|"leaving"|"closed"
---@field leave_by number? Once it is sent away: when its timers stop.
---@field open swarm.OpenAction[] Oldest first.
---@field steps table<swarm.Step, true>
---@field waiting integer How many of those actions and steps have had no answer.
---@field last_id integer
---@field habits table<string, { last: number, pace: number }>
---@field tasks integer Its hooks that are running or waiting.
---@field woken integer How many of them are about to go on.
---@field sockets table<swarm.Socket, true>
---@field left_behind table<swarm.OpenConnection, true>? Still open after a switch.
---@field held table[]? Packets that wait for a main connection.
---@field is_cut_off boolean? Its main connection was ended or did not open, and it has begun no other.
---@field takes_no_actions boolean? While `close` hears of that.
---@field cookies table[]?
---@field seen table<any, true>?

local Bot = {}
Bot.__index = Bot

---@return swarm.Link
local function link_of(bot)
  if getmetatable(bot) ~= Bot then error("call a bot's methods with a colon, as in bot:send(packet)", 0) end
  return bot.private_link
end

---@param link swarm.Link
local function has_brain(link) return link.stage == "playing" or link.stage == "starting" and not link.leave_by end

function Bot:connect(url, options) return connections.open(link_of(self), url, options, false) end
function Bot:switch(url, options) return connections.open(link_of(self), url, options, true) end
function Bot:write(bytes, options) connections.send_on_main(link_of(self), "write", bytes, options) end
function Bot:send(packet, options) connections.send_on_main(link_of(self), "send", packet, options) end
function Bot:http(request) return http(link_of(self), request) end
function Bot:close() visits.close(link_of(self)) end

function Bot:next_packet()
  link_of(self)
  if not self.connection then error("the bot has no connection yet: open one with bot:connect", 0) end
  return self.connection:next_packet()
end

function Bot:set(key, value)
  local link = link_of(self)
  expect(key, "string", "a key")
  if has_brain(link) then natives.set(link.id, key, value) end
end

function Bot:event(name, data)
  local link = link_of(self)
  expect(name, "string", "an event's name")
  if has_brain(link) then natives.send_event(link.id, name, data) end
end

function Bot:see(id, facts)
  local link = link_of(self)
  expect(facts, "table", "what is seen")
  if link.stage ~= "closed" then sight.see(link, id, facts) end
end

function Bot:forget(id) sight.forget(link_of(self), id) end
function Bot:forget_all() sight.forget_all(link_of(self)) end

function Bot:begin(name)
  local link = link_of(self)
  expect(name, "string", "an action's name")
  if link.stage == "closed" or link.takes_no_actions then return actions.over(0, name) end
  return actions.begin(link, name, schedule.now())
end

function Bot:action(id)
  local link = link_of(self)
  for _, action in ipairs(link.open) do
    if action.id == id then return action end
  end
  return type(id) == "number" and id >= 1 and id <= link.last_id and actions.over(id) or nil
end

function Bot:oldest(name)
  for _, action in ipairs(link_of(self).open) do
    if action.private_stage ~= "answered" and (name == nil or action.name == name) then return action end
  end
  return nil
end

function Bot:error(kind, detail)
  link_of(self)
  expect(kind, "string", "an error's kind")
  natives.error(kind, tostring(detail or ""))
end

function Bot:log(...)
  local words = { ("bot %d:"):format(link_of(self).id) }
  for index = 1, select("#", ...) do words[index + 1] = tostring((select(index, ...))) end
  natives.log(table.concat(words, " "))
end

local function check_seconds(seconds)
  expect(seconds, "number", "a timer's seconds")
  if seconds < 0.001 or seconds ~= seconds then error("a timer needs at least 0.001 seconds", 0) end
end

-- A repeating timer never slips: after a stall it catches up, and what it begins counts from when it was due.
local function after_ringing(timer, ok, result)
  if not ok then faults.record(timer.hook, result) end
  if ok and result == false or not timer.period then return end
  timer.at = timer.at + timer.period
  schedule.add(timer)
end

-- The answer that a leaving bot is owed may depend on a timer, such as a heartbeat's. But timers that begin
-- action after action must not keep it for ever.
local function ring(timer)
  local link = timer.link
  if link.stage == "closed" or link.leave_by and timer.at > link.leave_by then return end
  tasks.run(link, timer.ending, timer.hook)
end

local function set_timer(bot, seconds, hook, period)
  local link = link_of(bot)
  check_seconds(seconds)
  expect(hook, "function", "what a timer calls")
  local timer = { at = schedule.now() + seconds, run = ring, link = link, hook = hook, period = period }
  function timer.ending(_, _, _, ok, result) after_ringing(timer, ok, result) end
  schedule.add(timer)
end

function Bot:after(seconds, hook) set_timer(self, seconds, hook, nil) end
function Bot:every(seconds, hook) set_timer(self, seconds, hook, seconds) end

local function end_sleep(sleep)
  local link = sleep.link
  if not (link.leave_by and sleep.at > link.leave_by) then tasks.wake(sleep.task) end
end

function Bot:sleep(seconds)
  local link = link_of(self)
  check_seconds(seconds)
  local task = tasks.waiter(link)
  schedule.add { at = schedule.now() + seconds, run = end_sleep, link = link, task = task }
  tasks.wait()
end

---@param slot integer
---@param bot { id: integer, tree: string, vars: table, account: table? }
---@return swarm.Link
return function(slot, bot)
  local link = {
    slot = slot, id = bot.id, bot = setmetatable(bot, Bot), stage = "starting", open = {}, steps = {}, waiting = 0,
    last_id = 0, habits = {}, tasks = 0, woken = 0, sockets = {},
  }
  bot.state, bot.private_link = {}, link
  return link
end
