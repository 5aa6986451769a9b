-- What the game has said since the last tick. Every call checks all that it is given before it notes any.
local Blocks = require("brainyard.blocks")
local Sheet = require("brainyard.sheet")
local encode = require("brainyard.encode")
local fields = require("brainyard.fields")
local integers = require("brainyard.integers")
local pieces = require("brainyard.pieces")

local bytes, number, checked_text = encode.bytes, encode.number, encode.checked_text
local CHANGES = fields.changes
local TICKS_BETWEEN_SWEEPS = 256
local CONTROL_TYPES = {
  tree = "string", group = "string", every = "number", enabled = "boolean", paused = "boolean", reset = "boolean",
}
local SPAWN_TYPES = { group = "string", every = "number" }

---A spawn, control, result or event, or a block of results or events, in a ring that keeps their order.
---@class brainyard.Item
---@field field integer
---@field bytes? string
---@field block? brainyard.Block
---@field control? brainyard.Control
---@field agent? brainyard.Integer
---@field before brainyard.Item
---@field after brainyard.Item
---@field earlier? brainyard.Item The same agent's.

---@class brainyard.Notes
---@field agents brainyard.Sheet
---@field entities brainyard.Sheet
---@field shared brainyard.Sheet
---@field private max_events integer
---@field private events integer
---@field private ticks integer
---@field private names table<string|integer, integer|string> Each name's index, and the names as fields.
---@field private ring brainyard.Item
---@field private latest table<brainyard.Integer, brainyard.Item>
---@field private controls table<brainyard.Integer, brainyard.Control>
---@field private newcomers table<brainyard.Integer, true> Spawned in these notes, and not known before.
---@field private removed table<integer, table> The ids to despawn and to forget.
local Notes = {}
Notes.__index = Notes

---Raises an error unless each entry of `given` is named in `types`, and of that type.
---@param given table
---@param types table<string, string>
function Notes.check_options(given, types)
  for name, value in pairs(given) do
    if not types[name] then
      error(("there is no option '%s'"):format(tostring(name)), 0)
    elseif not types[name]:find(type(value), 1, true) then
      error(("the option '%s' must be a %s"):format(name, types[name]), 0)
    elseif type(value) == "string" then
      checked_text(value, name)
    elseif name == "every" and not (integers.whole(value) and value >= 1 and value < integers.WORD) then
      error("every must be a whole number from 1", 0)
    end
  end
end

---@param max_events integer
---@return brainyard.Notes
function Notes.new(max_events)
  local notes = { agents = Sheet.new(), entities = Sheet.new(), shared = Sheet.new() }
  notes.max_events, notes.ticks = max_events, 0
  setmetatable(notes, Notes):clear()
  return notes
end

---@private
function Notes:clear()
  self.names, self.ring, self.latest, self.controls, self.newcomers, self.events = {}, {}, {}, {}, {}, 0
  self.ring.before, self.ring.after = self.ring, self.ring
  self.removed = { [CHANGES.despawn] = { seen = {} }, [CHANGES.forget] = { seen = {} } }
end

---@private
---@param text string
---@return integer
function Notes:name(text)
  local names = self.names
  if not names[text] then
    names[text] = #names
    names[#names + 1] = bytes(CHANGES.names, text)
  end
  return names[text]
end

---@private
---@param item table
function Notes:add(item)
  item.before, item.after = self.ring.before, self.ring
  item.before.after, self.ring.before = item, item
  if item.agent then
    item.earlier, self.latest[item.agent] = self.latest[item.agent], item
  end
end

---@private
---@param field integer
---@param id brainyard.Integer
function Notes:remove(field, id)
  local ids = self.removed[field]
  if not ids.seen[id] then
    ids.seen[id], ids[#ids + 1] = true, encode.varint(id)
  end
end

---@param agent brainyard.Integer
---@param source "tree"|"brain"
---@param text string
---@param vars table<string, brainyard.Value>
---@param options brainyard.SpawnOptions
function Notes:spawn(agent, source, text, vars, options)
  local SPAWN, cells = fields.spawn, {}
  if checked_text(text, "a " .. source) == "" then
    error(("a %s cannot be empty"):format(source), 0)
  end
  Notes.check_options(options, SPAWN_TYPES)
  for key, value in pairs(vars) do
    cells[checked_text(key, "a key")] = Sheet.cell_of(value)
  end
  local content = number(SPAWN.agent, agent)
    .. (source == "tree" and number(SPAWN.tree, self:name(text)) or bytes(SPAWN.brain, text))
    .. (options.group and number(SPAWN.group, self:name(options.group)) or "")
    .. (options.every and number(SPAWN.every, options.every) or "")
  self:add({ field = CHANGES.spawn, agent = agent, bytes = content })
  self.newcomers[agent] = self.newcomers[agent] or not self.agents.rows[agent] or nil
  local row = self.agents:row(agent)
  self.agents:forget_keys(row)
  for key, cell in pairs(cells) do
    self.agents:set(row, key, cell)
  end
end

---@param agent brainyard.Integer
---@return boolean known False if the server has never heard of it.
function Notes:despawn(agent)
  local item, is_newcomer = self.latest[agent], self.newcomers[agent]
  while item do
    item.before.after, item.after.before = item.after, item.before
    self.events = self.events - (item.field == CHANGES.events and 1 or 0)
    item = item.earlier
  end
  self.latest[agent], self.controls[agent], self.newcomers[agent] = nil, nil, nil
  self.agents:erase(agent)
  self.agents.blocks:remove(agent)
  if not is_newcomer then
    self:remove(CHANGES.despawn, agent)
  end
  return not is_newcomer
end

---@param agent brainyard.Integer
---@param change brainyard.Control
function Notes:control(agent, change)
  Notes.check_options(change, CONTROL_TYPES)
  local merged = self.controls[agent]
  if not merged then
    merged = {}
    self.controls[agent] = merged
    self:add({ field = CHANGES.control, agent = agent, control = merged })
  end
  -- Off and on again still aborts what was running.
  local reset = merged.reset or change.reset or (merged.enabled == false and change.enabled)
  for name, value in pairs(change) do
    merged[name] = value
  end
  merged.reset = reset or nil
end

---@param id brainyard.Integer
function Notes:forget(id)
  self.entities:erase(id)
  self.entities.blocks:remove(id)
  self:remove(CHANGES.forget, id)
end

---@param agent brainyard.Integer
---@param id brainyard.Integer
---@param success boolean
---@param ... brainyard.Value
function Notes:result(agent, id, success, ...)
  local RESULT = fields.result
  local content = number(RESULT.agent, agent) .. number(RESULT.id, id) .. number(RESULT.success, not not success)
  for index = 1, select("#", ...) do
    content = content .. bytes(RESULT.values, encode.value((select(index, ...))))
  end
  self:add({ field = CHANGES.results, agent = agent, bytes = content })
end

---@param agent? brainyard.Integer
---@param group? string
---@param name string
---@param data brainyard.Value
---@return boolean
function Notes:emit(agent, group, name, data)
  local EVENT = fields.event
  local content = bytes(EVENT.data, encode.value(data))
  checked_text(name, "an event's name")
  if self.events >= self.max_events then
    return false
  end
  self.events = self.events + 1
  local to = agent and number(EVENT.agent, agent) or group and number(EVENT.group, self:name(group)) or ""
  self:add({ field = CHANGES.events, agent = agent, bytes = to .. number(EVENT.name, self:name(name)) .. content })
  return true
end

---@param block brainyard.Block Of results or of events.
---@return boolean taken False if its events would pass max_events.
function Notes:add_block(block)
  if block.field == CHANGES.event_blocks then
    if self.events + block.rows > self.max_events then
      return false
    end
    self.events = self.events + block.rows
  end
  if block.rows > 0 then
    self:add({ block = block })
    self.agents.blocks:add(block)
  end
  return true
end

---@private
---@param item brainyard.Item
---@return string
function Notes:encode_control(item)
  local content = number(fields.control.agent, item.agent)
  for name, value in pairs(item.control) do
    content = content .. number(fields.control[name], type(value) == "string" and self:name(value) or value)
  end
  return content
end

---A Changes message, in pieces. The notes are then empty.
---@return string[]
function Notes:take()
  local out = { "" }
  for field, ids in pairs(self.removed) do
    out[#out + 1] = ids[1] and bytes(field, table.concat(ids))
  end
  local function name(text)
    return self:name(text)
  end
  self.shared:write_vars(out, CHANGES.shared, name)
  self.entities:write_blocks(out, CHANGES.entities, name)
  self.agents:write_blocks(out, CHANGES.columns, name)
  local item = self.ring.after
  while item ~= self.ring do
    if item.block then
      Blocks.write(out, item.block, name)
    else
      out[#out + 1] = bytes(item.field, item.bytes or self:encode_control(item))
    end
    item = item.after
  end
  out[1] = table.concat(self.names)

  self:clear()
  self.ticks = self.ticks + 1
  if self.ticks % TICKS_BETWEEN_SWEEPS == 0 then
    self.agents:sweep()
    self.entities:sweep()
    self.shared:sweep()
  end
  return pieces.joined(out)
end

return Notes
