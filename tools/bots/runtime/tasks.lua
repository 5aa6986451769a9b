-- Runs each hook in a coroutine, so that it may wait for the game while the other bots play on.
local faults = require "swarm.faults"
local natives = require "swarm.natives"

local tasks = {}

local MOST_IDLE = 64

---@class swarm.Task
---@field thread thread
---@field link swarm.Link

--- Called with the link, the hook, its third argument, whether it returned, and its result or problem.
---@alias swarm.Ending fun(link: swarm.Link, hook: function, third: any, ok: boolean, result: any)

-- Most hooks never wait, so a few coroutines serve them all.
---@type swarm.Task[]
local idle = {}
---@type swarm.Task?
local current
local ready, first_ready, last_ready = {}, 1, 0

---@param task swarm.Task
---@param ending swarm.Ending
local function run_hook(task, ending, hook, second, third, fourth)
  local link = task.link
  link.tasks = link.tasks + 1
  local ok, result = xpcall(hook, faults.locate, link.bot, second, third, fourth)
  link.tasks = link.tasks - 1
  ending(link, hook, third, ok, result)
  task.link = nil
  if #idle < MOST_IDLE then idle[#idle + 1] = task end
end

local function work(task)
  while true do run_hook(task, coroutine.yield()) end
end

---@param task swarm.Task
local function resume(task, ...)
  local outer = current
  current = task
  local ok, problem = coroutine.resume(task.thread, ...)
  current = outer
  if not ok then error(problem, 0) end
end

---@type swarm.Ending
function tasks.record_fault(_, hook, _, ok, problem)
  if not ok then faults.record(hook, problem) end
end

--- Calls `hook(bot, ...)`, and returns when it ends or first waits.
---@param link swarm.Link
---@param ending swarm.Ending
---@param hook function
function tasks.run(link, ending, hook, second, third, fourth)
  local task = table.remove(idle)
  if not task then
    task = { thread = coroutine.create(work) }
    resume(task, task)
  end
  task.link = link
  resume(task, ending, hook, second, third, fourth)
end

--- The running task, which is about to wait for something of this bot's. It stops if the bot has gone.
---@param link swarm.Link
---@return swarm.Task
function tasks.waiter(link)
  if not current or current.thread ~= coroutine.running() then
    error("only a hook can wait, and not a framing function or a coroutine of your own", 0)
  end
  if link.stage == "closed" or link.leave_by and link.stage == "starting" and natives.now() > link.leave_by then
    error(faults.stop("left", "the bot has left"))
  end
  return current
end

local function take_outcome(stop, ...)
  if stop then error(stop) end
  return ...
end

--- Gives what the task is woken with, or stops it.
function tasks.wait()
  return take_outcome(coroutine.yield())
end

--- The task goes on once the running hook has returned.
---@param task swarm.Task
---@param stop swarm.Stop? If what it waited for went wrong.
function tasks.wake(task, stop, ...)
  last_ready, task.link.woken = last_ready + 1, task.link.woken + 1
  ready[last_ready] = { task = task, count = select("#", ...) + 1, stop, ... }
end

function tasks.any_ready() return first_ready <= last_ready end

--- The tasks of a bot that has gone are dropped.
---@param after fun(link: swarm.Link)
function tasks.run_ready(after)
  while first_ready <= last_ready do
    local entry = ready[first_ready]
    ready[first_ready], first_ready = nil, first_ready + 1
    local link = entry.task.link
    link.woken = link.woken - 1
    if link.stage ~= "closed" then
      resume(entry.task, unpack(entry, 1, entry.count))
      after(link)
    end
  end
  first_ready, last_ready = 1, 0
end

return tasks
