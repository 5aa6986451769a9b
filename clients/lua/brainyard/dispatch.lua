-- Runs a world's handlers for what has arrived. If one raises an error, the next call carries on after it.
local commands = require("brainyard.commands")

local dispatch = {}

local MOST_WARNINGS = 100 -- Scripts can make up any number of actions.

---@param world brainyard.World
local function deliver_notices(world)
  local notices = world.session.notices
  while notices[1] and not world.closed do
    local notice = table.remove(notices, 1)
    if world.on_notice then
      world.on_notice(notice)
    elseif notice.code ~= "connected" then
      local agent = notice.agent and ("agent " .. notice.agent .. ": ") or ""
      io.stderr:write("brainyard: ", notice.code, ": ", agent, notice.message or "", "\n")
    end
  end
end

---@param world brainyard.World
---@param command brainyard.Command
local function warn_of_unhandled(world, command)
  if world.warnings == MOST_WARNINGS or world.unhandled[command.action] then
    return
  end
  world.warnings, world.unhandled[command.action] = world.warnings + 1, true
  local message = "nothing handles the awaited command " .. command.action
  table.insert(world.session.notices, { code = "unhandled_command", message = message, agent = command.agent })
end

---Takes one command, or one batch, from the run.
---@param world brainyard.World
---@param run brainyard.Run
local function deliver_next(world, run)
  local rows, first, gone = run.rows, run.first, world.gone
  local is_gone, many = next(gone) and gone[commands.value(rows.agents, first)], world.batch_handlers[rows.action]
  local last = many and not is_gone and not next(gone) and run.last or first
  while many and not is_gone and last < run.last and not gone[commands.value(rows.agents, last + 1)] do
    last = last + 1
  end
  run.first, world.runs_done = last + 1, world.runs_done + (last == run.last and 1 or 0)
  if is_gone then
    return
  elseif many then
    return many(commands.batch(rows, first, last))
  end
  local handler = world.on_cancel
  if rows.action then
    handler = world.handlers[rows.action] or world.on_command
  end
  if handler then
    handler(commands.one(rows, first))
  elseif rows.action and rows.ids[first] then
    warn_of_unhandled(world, commands.one(rows, first))
  end
end

---@param world brainyard.World
---@param reply brainyard.Reply
local function deliver_commands(world, reply)
  local gone, runs, notices = world.gone, reply.items, world.session.notices
  while world.runs_done < #runs and not world.closed do
    deliver_next(world, runs[world.runs_done + 1])
  end
  world.current, world.runs_done, world.delivered = nil, 0, world.delivered + 1
  for agent, sent in pairs(gone) do
    gone[agent] = sent > world.delivered and sent or nil
  end
  for _, fault in ipairs(reply.errors) do
    -- Values given to an agent that has left would otherwise be remembered for ever.
    if fault.code == "unknown_agent" and fault.agent then
      world.notes.agents:erase_if_all_sent(fault.agent)
    end
    notices[#notices + 1] = fault
  end
  if reply.body.errors_left_out then
    world.session.notify("errors_left_out", reply.body.errors_left_out .. " more errors in this tick")
  end
end

---@param world brainyard.World
---@param request brainyard.Request
---@param answer any
---@param failure? brainyard.Notice
local function finish(world, request, answer, failure)
  if request.ref == world.session.destroy_ref then
    world.session.destroy_ref = nil
    if answer then
      world:close()
    end
    answer = answer and true
  end
  if request.done then
    request.done(answer, failure)
  end
end

---@param world brainyard.World
---@return brainyard.Notice?
function dispatch.ending(world)
  return world.session.failure or world.closed and { code = "closed", message = "the world has been closed" } or nil
end

---@param world brainyard.World
function dispatch.run(world)
  local last = world.sent
  while not world.closed do
    deliver_notices(world)
    if world.current then
      deliver_commands(world, world.current)
    end
    local reply = not world.closed and world.delivered <= last and world.session:next()
    if not reply then
      break
    elseif reply.op == "commands" then
      world.current = reply
    elseif reply.op == "error" then
      finish(world, reply.request, nil, { code = reply.body.code, message = reply.body.message })
    else
      finish(world, reply.request, reply.items)
    end
  end
  world.failure = world.session.failure
  deliver_notices(world)
  while dispatch.ending(world) and world.session.requests[1] do
    finish(world, table.remove(world.session.requests, 1), nil, dispatch.ending(world))
  end
end

return dispatch
