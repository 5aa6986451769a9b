-- A bot's visit to the game: it starts, plays, and leaves or is cut off.
local actions = require "swarm.actions"
local faults = require "swarm.faults"
local natives = require "swarm.natives"
local settings = require "swarm.settings"
local sight = require "swarm.sight"
local sockets = require "swarm.sockets"
local steps = require "swarm.steps"
local tasks = require "swarm.tasks"

local visits = {}

---@type table<integer, swarm.Link> By slot.
visits.links = {}
local departing = {}

--- The bot departs once the running hook has returned.
---@param link swarm.Link
function visits.close(link)
  if link.stage == "closed" then return end
  link.stage = "closed"
  departing[#departing + 1] = link
end

---@param connection swarm.OpenConnection
---@return function?
local function close_hook_of(connection)
  return connection.private_options.close or settings.adapter.close
end

---@param link swarm.Link
local function depart(link)
  local main = link.bot.connection
  steps.abandon(link)
  for socket in pairs(link.sockets) do sockets.close(socket) end
  if main and main.private_is_open then
    main.private_is_open = false
    if close_hook_of(main) then tasks.run(link, tasks.record_fault, close_hook_of(main), nil, main) end
  end
  actions.abandon(link)
  sight.forget_all(link)
  visits.links[link.slot] = nil
  natives.depart(link.slot)
end

--- A connection that the bot has moved on from stays open for the answers that it still owes.
---@param link swarm.Link
local function close_left_behind(link)
  local main = link.bot.connection
  for connection in pairs(link.left_behind) do
    local last = connection.private_last_action
    if not connection.private_id or main.private_is_open and not actions.is_waiting_for(link, last) then
      link.left_behind[connection] = nil
      connection:close()
      actions.abandon_long(link, last)
    end
  end
  if not next(link.left_behind) then link.left_behind = nil end
end

---@param link swarm.Link
---@param stage "finishing"|"leaving"
local function begin_stage(link, stage)
  link.stage, link.leave_by = stage, natives.now() + settings.timeout
end

--- Takes any step that is now due. A bot that is to go waits for its answers, says goodbye, waits for any
--- answer to that, and hangs up.
---@param link swarm.Link
function visits.advance(link)
  if link.stage == "closed" then return end
  if link.left_behind then close_left_behind(link) end
  if link.is_cut_off and link.tasks == 0 then return visits.close(link) end
  local is_idle = link.waiting == 0 and link.woken == 0
  if link.stage == "starting" and link.leave_by and is_idle then return visits.close(link) end
  if link.stage == "finishing" and is_idle then
    begin_stage(link, "leaving")
    if settings.adapter.leave then tasks.run(link, tasks.record_fault, settings.adapter.leave) end
  end
  if link.stage == "leaving" and link.waiting == 0 and link.woken == 0 then visits.close(link) end
end

--- Ends each entry: runs the hooks that were woken, and sees off the bots that have closed.
---@param link swarm.Link?
function visits.settle(link)
  tasks.run_ready(visits.advance)
  if link then visits.advance(link) end
  while departing[1] or tasks.any_ready() do
    if departing[1] then depart(table.remove(departing)) end
    tasks.run_ready(visits.advance)
  end
end

---@type swarm.Ending
local function after_start(link, hook, _, ok, problem)
  if not ok then faults.record(hook, problem) end
  if not ok or link.stage ~= "starting" then return visits.close(link) end
  link.stage = "playing"
  natives.play(link.slot)
  if link.leave_by then begin_stage(link, "finishing") end
end

local function connect_to_target(bot)
  if settings.target.scheme:sub(1, 4) ~= "http" then bot:connect() end
end

---@param link swarm.Link
function visits.start(link)
  visits.links[link.slot] = link
  tasks.run(link, after_start, settings.adapter.start or connect_to_target)
end

--- A bot that is still logging in may finish that, if it takes no pause and no longer than one timeout.
---@param link swarm.Link
function visits.send_away(link)
  if link.stage == "playing" then return begin_stage(link, "finishing") end
  if link.stage == "starting" then link.leave_by = natives.now() + settings.timeout end
end

--- The server has ended a connection. Without its main one, a bot stays only to open another.
---@param connection swarm.OpenConnection
---@param kind string
---@param detail string
function visits.connection_lost(connection, kind, detail)
  local link = connection.private_link
  local is_main = link.bot.connection == connection
  local is_due = kind == "disconnected" and (link.stage == "leaving" or connection.private_last_action ~= nil)
  local last_action = link.last_id
  if is_main then link.is_cut_off, link.takes_no_actions = true, true end
  local function after_hook(_, hook, _, ok, result)
    if not ok then faults.record(hook, result) end
    local is_expected = is_due or ok and result == true
    if not is_expected then natives.error(kind, detail) end
    if not is_main then return end
    if link.is_cut_off and (not is_expected or link.tasks == 0) then return visits.close(link) end
    actions.abandon(link, last_action)
  end
  local hook = close_hook_of(connection)
  if hook then tasks.run(link, after_hook, hook, detail, connection) else after_hook(link, nil, nil, true) end
  link.takes_no_actions = false
end

return visits
