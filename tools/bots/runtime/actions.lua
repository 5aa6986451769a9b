-- Actions: what a bot has asked of the game, from when each was due until it is answered and ends.
local natives = require "swarm.natives"

-- A late answer must find its own action, or in a protocol without ids it would be taken for the next one's.
local MOST_KEPT_AFTER_TIMEOUT = 256

local actions = { timeout = 0, tick_seconds = 0 }

---@class swarm.OpenAction
---@field id integer
---@field name string
---@field private_link swarm.Link
---@field private_due number
---@field private_command integer? While the tree awaits it.
---@field private_pace number
---@field private_stage "waiting"|"answered"|"overdue"|"over"
local Action = {}
Action.__index = Action

-- Every action of the last `timeout` seconds, oldest first.
local recent, oldest, newest = {}, 1, 0

--- A running mean of the time between a bot's awaited actions of one name. One long gap moves it little.
---@param link swarm.Link
---@param name string
---@param due number
---@return number pace 0 until it is known.
local function learn_pace(link, name, due)
  local habit = link.habits[name]
  if not habit then
    link.habits[name] = { last = due, pace = 0 }
    return 0
  end
  local gap = math.max(due - habit.last, actions.tick_seconds)
  habit.pace = habit.pace == 0 and gap or 0.75 * habit.pace + 0.25 * math.min(gap, 2 * habit.pace)
  habit.last = due
  return habit.pace
end

--- Stands for an action that is over, so that adapters need not test for that.
---@param id integer
---@param name string?
function actions.over(id, name)
  return setmetatable({ id = id, name = name, private_stage = "over" }, Action)
end

---@param link swarm.Link
---@param name string
---@param due number
---@param command integer?
---@return swarm.OpenAction
function actions.begin(link, name, due, command)
  link.last_id, link.waiting = link.last_id + 1, link.waiting + 1
  local action = setmetatable({
    id = link.last_id, name = name, private_link = link, private_due = due, private_command = command,
    private_pace = command and learn_pace(link, name, due) or 0, private_stage = "waiting",
  }, Action)
  link.open[#link.open + 1] = action
  newest = newest + 1
  recent[newest] = action
  natives.began()
  return action
end

---@param action swarm.OpenAction
---@param note fun(name: string, due: number, pace: number)
local function stop_clock(action, note)
  if action.private_stage ~= "waiting" then return end
  action.private_stage = "answered"
  action.private_link.waiting = action.private_link.waiting - 1
  note(action.name, action.private_due, action.private_command and action.private_pace or 0)
end

---@param action swarm.OpenAction
---@param success boolean
local function tell_tree(action, success, ...)
  if action.private_command then natives.end_command(action.private_link.slot, action.private_command, success, ...) end
  action.private_command = nil
end

---@param action swarm.OpenAction
local function forget(action)
  if action.private_stage == "over" then return end
  action.private_stage = "over"
  local open = action.private_link.open
  for index = 1, #open do
    if open[index] == action then
      table.remove(open, index)
      return
    end
  end
end

--- Stops the clock. False if the action had ended before.
---@param action swarm.OpenAction
local function settle(action)
  if getmetatable(action) ~= Action then error("call an action's methods with a colon, as in action:succeed()", 0) end
  stop_clock(action, natives.answered)
  local is_news = action.private_stage == "answered"
  forget(action)
  return is_news
end

function Action:answered()
  if self.private_stage == "overdue" then forget(self) end
  stop_clock(self, natives.answered)
end

function Action:succeed(...)
  if settle(self) then tell_tree(self, true, ...) end
end

function Action:fail(...)
  if not settle(self) then return end
  natives.failed(self.name)
  tell_tree(self, false, ...)
end

function Action:error(kind, detail)
  if type(kind) ~= "string" then error("an error's kind must be a string", 0) end
  if not settle(self) then return end
  natives.error(kind, tostring(detail or self.name), self.name)
  tell_tree(self, false)
end

function Action:untimed(...)
  stop_clock(self, natives.untimed)
  self:succeed(...)
end

--- Ends an action whose handler raised an error. It has no latency, as the game may never have seen it.
---@param action swarm.OpenAction
---@param message string
function actions.fault(action, message)
  stop_clock(action, natives.untimed)
  natives.error("adapter_fault", message, action.name)
  tell_tree(action, false)
  forget(action)
end

---@param action swarm.OpenAction
local function time_out(action)
  stop_clock(action, natives.unanswered)
  action.private_stage = "overdue"
  natives.error("timeout", ("%s had no answer within %g s"):format(action.name, actions.timeout), action.name)
  tell_tree(action, false)
  local open, overdue, first = action.private_link.open, 0, nil
  for _, other in ipairs(open) do
    if other.private_stage == "overdue" then overdue, first = overdue + 1, first or other end
  end
  if overdue > MOST_KEPT_AFTER_TIMEOUT then forget(first) end
end

---@param now number
---@param after_timeout fun(link: swarm.Link)
function actions.expire(now, after_timeout)
  while oldest <= newest do
    local action = recent[oldest]
    if action.private_stage == "waiting" then
      if now < action.private_due + actions.timeout then return end
      time_out(action)
      after_timeout(action.private_link)
    end
    recent[oldest], oldest = nil, oldest + 1
  end
  oldest, newest = 1, 0
end

--- When a connection has ended.
---@param link swarm.Link
function actions.abandon(link)
  for _, action in ipairs(link.open) do
    action.private_command = nil
    if action.private_stage == "waiting" then
      stop_clock(action, natives.unanswered)
      natives.error("unanswered", "the connection ended before the answer to " .. action.name, action.name)
    end
    action.private_stage = "over"
  end
  link.open = {}
end

return actions
