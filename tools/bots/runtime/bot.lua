-- The bot that an adapter's hooks are given, and the link behind it, which is the swarm's own.
local actions = require "swarm.actions"
local faults = require "swarm.faults"
local natives = require "swarm.natives"
local schedule = require "swarm.schedule"

---@class swarm.Link
---@field slot integer
---@field bot table
---@field framer swarm.Framer
---@field stage "playing"|"finishing"|"leaving"|"closed"
---@field unread string
---@field open swarm.OpenAction[] Oldest first.
---@field waiting integer How many of them have had no answer.
---@field last_id integer
---@field habits table<string, { last: number, pace: number }>

local Bot = {}
Bot.__index = Bot

---@return swarm.Link
local function link_of(bot)
  if getmetatable(bot) ~= Bot then error("call a bot's methods with a colon, as in bot:send(packet)", 0) end
  return bot.private_link
end

local function expect(value, kind, what)
  if type(value) ~= kind then error(("%s must be a %s, not %s"):format(what, kind, type(value)), 0) end
end

function Bot:write(bytes)
  local link = link_of(self)
  expect(bytes, "string", "what is written")
  if link.stage ~= "closed" then natives.write(link.slot, bytes) end
end

function Bot:send(packet)
  local link = link_of(self)
  expect(packet, "string", "a packet")
  self:write(link.framer.wrap(packet))
end

function Bot:close()
  local link = link_of(self)
  if link.stage ~= "closed" then natives.hang_up(link.slot) end
  link.stage = "closed"
end

function Bot:set(key, value)
  local link = link_of(self)
  expect(key, "string", "a key")
  if link.stage == "playing" then natives.set(link.slot, key, value) end
end

function Bot:event(name, data)
  local link = link_of(self)
  expect(name, "string", "an event's name")
  if link.stage == "playing" then natives.send_event(link.slot, name, data) end
end

function Bot:begin(name)
  local link = link_of(self)
  expect(name, "string", "an action's name")
  if link.stage == "closed" then return actions.over(0, name) end
  return actions.begin(link, name, schedule.tick_due or natives.now())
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
  local words = { ("bot %d:"):format(link_of(self).bot.id) }
  for index = 1, select("#", ...) do words[index + 1] = tostring((select(index, ...))) end
  natives.log(table.concat(words, " "))
end

-- A repeating timer never slips: after a stall it catches up, and what it begins counts from when it was due.
local function ring(timer)
  local link = timer.link
  if link.stage ~= "playing" then return end
  if faults.call(timer.hook, link.bot) == false or not timer.period then return end
  timer.at = timer.at + timer.period
  schedule.add(timer)
end

local function set_timer(bot, seconds, hook, period)
  local link = link_of(bot)
  expect(seconds, "number", "a timer's seconds")
  expect(hook, "function", "what a timer calls")
  if seconds < 0.001 or seconds ~= seconds then error("a timer needs at least 0.001 seconds", 0) end
  local at = (schedule.tick_due or natives.now()) + seconds
  schedule.add { at = at, run = ring, link = link, hook = hook, period = period }
end

function Bot:after(seconds, hook) set_timer(self, seconds, hook, nil) end
function Bot:every(seconds, hook) set_timer(self, seconds, hook, seconds) end

---@param slot integer
---@param framer swarm.Framer
---@param facts { id: integer, tree: string, vars: table }
---@return swarm.Link
return function(slot, framer, facts)
  local link = {
    slot = slot, framer = framer, stage = "playing", unread = "", open = {}, waiting = 0, last_id = 0, habits = {},
  }
  link.bot = setmetatable({ id = facts.id, tree = facts.tree, vars = facts.vars, state = {}, private_link = link }, Bot)
  return link
end
