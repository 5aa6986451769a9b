-- A game's side of one world of agents. Only `step` and `wait` wait for the network. A call with an id, name,
-- value or time that the protocol cannot carry raises an error, and changes nothing.
local Blocks = require("brainyard.blocks")
local Notes = require("brainyard.notes")
local Session = require("brainyard.session")
local Sheet = require("brainyard.sheet")
local column = require("brainyard.column")
local dispatch = require("brainyard.dispatch")
local encode = require("brainyard.encode")
local fields = require("brainyard.fields")
local integers = require("brainyard.integers")

local id_of, cell_of = integers.id, Sheet.cell_of
local LATEST_SECONDS = 9e9
local LONGEST_NAP = 0.02 -- Timeouts are looked at this often while waiting.
local NONE = {}

---@class brainyard.Command
---@field agent brainyard.Integer
---@field action string
---@field args table<string, brainyard.Value>
---@field id? brainyard.Integer If the brain awaits a result.

---@class brainyard.Notice
---@field code string
---@field message string
---@field agent? brainyard.Integer

---@class brainyard.SpawnOptions
---@field group? string
---@field every? integer

---@class brainyard.Control: brainyard.SpawnOptions
---@field tree? string
---@field enabled? boolean
---@field paused? boolean
---@field reset? boolean

---@class brainyard.Listed
---@field agent brainyard.Integer
---@field tree string
---@field awaiting {id: brainyard.Integer, action: string, args: table}[]

---@class brainyard.World
---@field on_command? fun(command: brainyard.Command) Gets the commands that have no handler of their own.
---@field on_cancel? fun(cancel: {agent: brainyard.Integer, id: brainyard.Integer})
---@field on_notice? fun(notice: brainyard.Notice)
---@field failure? brainyard.Notice Why the world has failed for good.
---@field closed? boolean
---@field [string] any
local World = {}
World.__index = World

---@param name string
---@param options brainyard.Options With every default filled in.
---@return brainyard.World
function World.new(name, options)
  local notes = Notes.new(options.max_events)
  return setmetatable({
    session = Session.new(name, options),
    notes = notes,
    rows = notes.agents.rows,
    max_in_flight = options.max_in_flight,
    handlers = {},
    batch_handlers = {},
    unhandled = {}, -- The actions that have been warned of.
    warnings = 0,
    sent = 0,
    delivered = 0,
    runs_done = 0,
    -- How many ticks had been sent when the agent was despawned. Their commands are not for the id's next holder.
    gone = {},
  }, World)
end

---@param agent brainyard.Id
---@param tree string
---@param vars? table<string, brainyard.Value>
---@param options? brainyard.SpawnOptions
function World:spawn(agent, tree, vars, options)
  self.notes:spawn(id_of(agent), "tree", tree, vars or NONE, options or NONE)
end

---@param agent brainyard.Id
---@param brain string From `export`.
---@param vars? table<string, brainyard.Value>
---@param options? brainyard.SpawnOptions
function World:import(agent, brain, vars, options)
  self.notes:spawn(id_of(agent), "brain", brain, vars or NONE, options or NONE)
end

---@param agent brainyard.Id
function World:despawn(agent)
  agent = id_of(agent)
  if self.notes:despawn(agent) and self.sent > self.delivered then
    self.gone[agent] = self.sent
  end
end

---@param agent brainyard.Id
---@param change brainyard.Control
function World:control(agent, change)
  self.notes:control(id_of(agent), change)
end

---Sends nothing if that is the value that you last gave. Nil clears the key.
---@param agent brainyard.Id
---@param key string
---@param value brainyard.Value
function World:set(agent, key, value)
  local row = self.rows[agent]
  if not row or value == nil or row.known[key] ~= value then
    local sheet, cell = self.notes.agents, cell_of(value)
    sheet:set(row or sheet:row(id_of(agent)), key, cell)
  end
end

---Always sends: for a key that the brain writes too.
---@param agent brainyard.Id
---@param key string
---@param value brainyard.Value
function World:overwrite(agent, key, value)
  self.notes.agents:set(self.notes.agents:row(id_of(agent)), key, cell_of(value), true)
end

---@param key string
---@param value brainyard.Value
function World:set_shared(key, value)
  self.notes.shared:set(self.notes.shared:row(0), key, cell_of(value))
end

---@param id brainyard.Id
---@param key string
---@param value brainyard.Value
function World:set_entity(id, key, value)
  self.notes.entities:set(self.notes.entities:row(id_of(id)), key, cell_of(value))
end

---@param id brainyard.Id
function World:forget(id)
  self.notes:forget(id_of(id))
end

---@param agent brainyard.Id
---@param id brainyard.Id The command's.
---@param success boolean
---@param ... brainyard.Value The node's outputs.
function World:result(agent, id, success, ...)
  self.notes:result(id_of(agent), id_of(id), success, ...)
end

---@param name string
---@param data brainyard.Value
---@param to? {agent?: brainyard.Id, group?: string} By default, every agent.
---@return boolean taken False if max_events are waiting.
function World:emit(name, data, to)
  to = to or NONE
  Notes.check_options(to, { agent = "number, string or table", group = "string" })
  if to.agent and to.group then
    error("an event goes to an agent or to a group, not both", 0)
  end
  return self.notes:emit(to.agent and id_of(to.agent), to.group, name, data)
end

---As `overwrite` for each agent and column, at a fraction of the cost. The agents may be in any order.
---@param agents brainyard.Id[]
---@param columns table<string, brainyard.Column>
function World:set_many(agents, columns)
  self.notes.agents:set_many(fields.changes.columns, agents, columns)
end

---@param ids brainyard.Id[]
---@param columns table<string, brainyard.Column>
function World:set_entities(ids, columns)
  self.notes.entities:set_many(fields.changes.entities, ids, columns)
end

---As `result` for each row.
---@param agents brainyard.Id[]
---@param ids brainyard.Id[] The commands'.
---@param successes boolean[]
---@param ... brainyard.Column Each row's first value, its second, and so on.
function World:result_many(agents, ids, successes, ...)
  local first_two = { ids = column.ids(ids), successes = column.bools(successes) }
  local block = Blocks.block(fields.changes.result_blocks, agents, first_two)
  for index = 1, select("#", ...) do
    Blocks.add_column(block, "value " .. index, (select(index, ...)))
  end
  self.notes:add_block(block)
end

---Sends each agent an event whose data is a map of its row.
---@param name string
---@param agents brainyard.Id[]
---@param columns? table<string, brainyard.Column>
---@return boolean taken False if they would pass max_events.
function World:emit_many(name, agents, columns)
  local block = Blocks.block(fields.changes.event_blocks, agents, columns or NONE)
  block.name = encode.checked_text(name, "an event's name")
  return self.notes:add_block(block)
end

---@param action string
---@param handler? fun(command: brainyard.Command)
function World:on(action, handler)
  self.handlers[action], self.batch_handlers[action] = handler, nil
end

---Sets a handler that takes the action's commands in batches, with no table for each.
---@param action string
---@param handler? fun(batch: brainyard.Batch)
function World:on_many(action, handler)
  self.handlers[action], self.batch_handlers[action] = nil, handler
end

---@return boolean
function World:connected()
  return self.session.connected
end

---Of the last tick sent; at first, of the world as it was opened.
---@return number time, integer tick
function World:time()
  return self.session.time, self.session.kept.last
end

---@param time number The game's, in seconds.
---@return boolean sent If not, the changes stay for the next.
function World:tick(time)
  local session = self.session
  if type(time) ~= "number" or time ~= time or math.abs(time) > LATEST_SECONDS then
    error("the time must be a number of seconds, up to 9e9", 0)
  elseif math.floor(time * 1e6 + 0.5) < math.floor(session.time * 1e6 + 0.5) then
    error(("the time %s is before the world's, %s"):format(time, session.time), 0)
  elseif not session.connected or session.destroy_ref or self.sent - self.delivered >= self.max_in_flight then
    return false
  end
  self.sent = self.sent + 1
  session:send_tick(time, self.notes:take())
  return true
end

---@param world brainyard.World
local function refuse_inside_handler(world)
  if world.polling then
    error("poll, wait and step cannot be called while a handler is running", 0)
  end
end

---Runs the handlers for what has arrived.
function World:poll()
  refuse_inside_handler(self)
  self.polling = true
  local is_fine, fault = xpcall(function() dispatch.run(self) end, debug.traceback)
  self.polling = false
  if not is_fine then
    error(fault, 0)
  end
end

---Polls until the world is open and every tick and request has its answer.
---@param seconds? number By default, for ever.
---@return boolean done False if the world failed first, or the time ran out.
function World:wait(seconds)
  local now = self.session.transport.now
  local deadline = now() + (seconds or math.huge)
  while true do
    self:poll()
    if dispatch.ending(self) then
      return not self.failure
    elseif self.session.connected and self.sent == self.delivered and not self.session.requests[1] then
      return true
    elseif now() >= deadline then
      return false
    end
    self.session:wait(math.max(0, math.min(LONGEST_NAP, deadline - now())))
  end
end

---Waits until it can tick, ticks, and waits for every answer. Raises an error if the world fails.
---@param time number
function World:step(time)
  refuse_inside_handler(self)
  local sent = self:tick(time)
  while not sent and self:wait() and not self.closed do
    sent = self:tick(time)
  end
  if not (sent and self:wait()) then
    local ending = dispatch.ending(self)
    error(ending.code .. ": " .. ending.message, 0)
  end
end

---@param agents brainyard.Id[]
---@param done fun(brains?: (string|false)[], failure?: brainyard.Notice) False stands for an unknown agent.
function World:export(agents, done)
  local ids = {}
  for index, agent in ipairs(agents) do
    ids[index] = encode.varint(id_of(agent))
  end
  self.session:send_request(fields.request.export, encode.bytes(fields.export.agents, table.concat(ids)), done)
end

---@param done fun(agents?: brainyard.Listed[], failure?: brainyard.Notice)
function World:list(done)
  self.session:send_request(fields.request.list, "", done)
end

---Deletes the world from the server and its store, and then closes.
---@param done? fun(destroyed?: true, failure?: brainyard.Notice)
function World:destroy(done)
  self.session:send_request(fields.request.close, "", done)
  self.session.destroy_ref = self.session.destroy_ref or self.session.last_ref
end

---Hangs up. The world stays on the server.
function World:close()
  self.closed = true
  self.session:close()
end
World.__close = World.close

return World
