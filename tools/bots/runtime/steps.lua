-- Steps: what a hook waits for and the swarm times by itself, such as connecting or an HTTP request.
local faults = require "swarm.faults"
local natives = require "swarm.natives"
local schedule = require "swarm.schedule"
local settings = require "swarm.settings"
local tasks = require "swarm.tasks"

local steps = {}

---@class swarm.Step: swarm.Appointment
---@field link swarm.Link
---@field task swarm.Task? Until the step ends.
---@field name string? Without one, it is not in the report.
---@field due number
---@field give_up fun(step: swarm.Step): string, string Frees what it holds, and gives an error's kind and detail.

---@param step swarm.Step
---@return swarm.Task
local function close(step)
  local task, link = step.task, step.link
  step.task, step.give_up, link.steps[step], link.waiting = nil, nil, nil, link.waiting - 1
  return task
end

--- Ends a step that the game answered, and wakes its hook.
---@param step swarm.Step
---@param stop swarm.Stop? If the answer is not one to go on with.
function steps.answered(step, stop, ...)
  if step.name then natives.answered(step.name, step.due, 0) end
  tasks.wake(close(step), stop, ...)
end

--- Ends a step that needs no answer.
---@param step swarm.Step
function steps.untimed(step)
  natives.untimed(step.name)
  tasks.wake(close(step))
end

--- Ends a step that had no answer, and stops its hook.
---@param step swarm.Step
---@param kind string
---@param detail string
function steps.lost(step, kind, detail)
  if step.name then natives.unanswered(step.name, step.due, 0) end
  natives.error(kind, detail, step.name)
  tasks.wake(close(step), faults.stop(kind, detail))
end

---@param step swarm.Step
local function expire(step)
  if step.task then steps.lost(step, step.give_up(step)) end
end

---@param link swarm.Link
---@param task swarm.Task
---@param name string?
---@param give_up fun(step: swarm.Step): string, string
---@return swarm.Step
function steps.begin(link, task, name, give_up)
  local due = schedule.now()
  local step = {
    link = link, task = task, name = name, due = due, give_up = give_up, at = due + settings.timeout, run = expire,
  }
  link.steps[step], link.waiting = true, link.waiting + 1
  schedule.add(step)
  if name then natives.began() end
  return step
end

--- When a bot has gone.
---@param link swarm.Link
function steps.abandon(link)
  for step in pairs(link.steps) do
    step.give_up(step)
    if step.name then
      steps.lost(step, "unanswered", "the bot left before the answer to " .. step.name)
    else
      close(step)
    end
  end
end

return steps
