-- Actions: what a bot has asked of the game, from when each was due until it is answered and ends.
local faults = require "swarm.faults"
local natives = require "swarm.natives"
local settings = require "swarm.settings"
local tasks = require "swarm.tasks"

-- A late answer must find its own action, or in a protocol without ids it would be taken for the next one's.
local MOST_KEPT_AFTER_TIMEOUT = 256

local NO_VALUES = { count = 0 }

local actions = {}

---@class swarm.OpenAction
---@field id integer
---@field name string
---@field private_link swarm.Link
---@field private_due number
---@field private_command integer? While the tree awaits it.
---@field private_pace number
---@field private_stage "waiting"|"answered"|"overdue"|"over"
---@field private_is_handled boolean? While its command's hook runs or waits.
---@field private_waiters swarm.Task[]?
---@field private_outcome swarm.Stop|table|nil Once it has ended: why it went wrong, or any values.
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
  local gap = math.max(due - habit.last, settings.tick_seconds)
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

--- Tells the tree, and any hook that waits.
---@param action swarm.OpenAction
---@param stop swarm.Stop? Unless it succeeded.
local function announce(action, stop, ...)
  local link, command, waiters = action.private_link, action.private_command, action.private_waiters
  if command and link.stage == "playing" then natives.end_command(link.id, command, not stop, ...) end
  action.private_command, action.private_waiters = nil, nil
  local count = select("#", ...)
  action.private_outcome = action.private_outcome or stop or count > 0 and { count = count, ... } or NO_VALUES
  if not waiters then return end
  for _, task in ipairs(waiters) do tasks.wake(task, stop, ...) end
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
  if settle(self) then announce(self, nil, ...) end
end

function Action:fail(...)
  if not settle(self) then return end
  natives.failed(self.name)
  announce(self, faults.stop("failed", "the game said no to " .. self.name), ...)
end

function Action:error(kind, detail)
  if type(kind) ~= "string" then error("an error's kind must be a string", 0) end
  if not settle(self) then return end
  detail = tostring(detail or self.name)
  natives.error(kind, detail, self.name)
  announce(self, faults.stop(kind, detail))
end

function Action:untimed(...)
  stop_clock(self, natives.untimed)
  self:succeed(...)
end

function Action:wait()
  if getmetatable(self) ~= Action then error("call an action's methods with a colon, as in action:wait()", 0) end
  local outcome = self.private_outcome
  if faults.is_stop(outcome) then error(outcome) end
  if outcome then return unpack(outcome, 1, outcome.count) end
  if not self.private_link then error(faults.stop("unanswered", "the action is over")) end
  self.private_waiters = self.private_waiters or {}
  table.insert(self.private_waiters, tasks.waiter(self.private_link))
  return tasks.wait()
end

--- Ends an action whose handler raised an error. It has no latency, as the game may never have seen it.
---@param action swarm.OpenAction
---@param kind string
---@param message string
function actions.fault(action, kind, message)
  stop_clock(action, natives.untimed)
  natives.error(kind, message, action.name)
  announce(action, faults.stop(kind, message))
  forget(action)
end

--- Ends an action whose handler stopped at a step that went wrong. It fails, as the step has the error.
---@param action swarm.OpenAction
function actions.give_up(action)
  if action.private_stage == "overdue" then return end
  stop_clock(action, natives.untimed)
  action:fail()
end

---@param action swarm.OpenAction
local function time_out(action)
  stop_clock(action, natives.unanswered)
  action.private_stage = "overdue"
  local detail = ("%s had no answer within %g s"):format(action.name, settings.timeout)
  natives.error("timeout", detail, action.name)
  announce(action, faults.stop("timeout", detail))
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
      if now < action.private_due + settings.timeout then return end
      time_out(action)
      after_timeout(action.private_link)
    end
    recent[oldest], oldest = nil, oldest + 1
  end
  oldest, newest = 1, 0
end

--- The open actions up to that one, but for those whose own hook is still at work.
---@param link swarm.Link
---@param last integer
---@return swarm.OpenAction[]
local function left_with_game(link, last)
  local found = {}
  for _, action in ipairs(link.open) do
    if action.id <= last and not action.private_is_handled then found[#found + 1] = action end
  end
  return found
end

---@param link swarm.Link
---@param last integer
---@return boolean
function actions.is_waiting_for(link, last)
  for _, action in ipairs(left_with_game(link, last)) do
    if action.private_stage == "waiting" then return true end
  end
  return false
end

---@param action swarm.OpenAction
local function abandon(action)
  local detail = "the connection ended before the answer to " .. action.name
  if action.private_stage == "waiting" then
    stop_clock(action, natives.unanswered)
    natives.error("unanswered", detail, action.name)
  end
  announce(action, faults.stop("unanswered", detail))
  forget(action)
end

--- When the main connection has ended. Without `last`, the bot has gone too.
---@param link swarm.Link
---@param last integer?
function actions.abandon(link, last)
  if last then
    for _, action in ipairs(left_with_game(link, last)) do abandon(action) end
    return
  end
  local open = link.open
  link.open = {}
  for _, action in ipairs(open) do abandon(action) end
end

--- When the bot has left a server. What that had taken up, such as a walk, will never end, so it fails in the tree.
---@param link swarm.Link
---@param last integer
function actions.abandon_long(link, last)
  for _, action in ipairs(left_with_game(link, last)) do
    if action.private_stage ~= "waiting" then abandon(action) end
  end
end

return actions
