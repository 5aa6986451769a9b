-- The ticks that a server may need again, with no gaps.
local encode = require("brainyard.encode")
local fields = require("brainyard.fields")
local pieces = require("brainyard.pieces")
local without_bulk_forms = require("brainyard.plain_forms")

local BYTES_BESIDE_CHANGES = 128

---@class brainyard.Kept
---@field first integer
---@field last integer
---@field answered integer
---@field private ticks table<integer, {time: number, changes: string[], version: string?}>
---@field private durable integer
---@field private answered_bytes integer
---@field private most_bytes integer
---@field private dropped_too_soon? integer The last such tick, until it is durable.
local Kept = {}
Kept.__index = Kept

---@param last integer The world's tick.
---@param most_bytes integer
---@return brainyard.Kept
function Kept.new(last, most_bytes)
  local kept = { ticks = {}, first = last + 1, last = last, answered = last, durable = last }
  kept.answered_bytes, kept.most_bytes = 0, most_bytes
  return setmetatable(kept, Kept)
end

---@param time number
---@param changes string[]
function Kept:add(time, changes)
  self.last = self.last + 1
  self.ticks[self.last] = { time = time, changes = changes }
end

---The `tick` field of a Request.
---@param number integer
---@param has_bulk_forms boolean
---@return string head, string[] rest
function Kept:request(number, has_bulk_forms)
  local TICK, tick = fields.tick, self.ticks[number]
  local changes = has_bulk_forms and tick.changes or { without_bulk_forms(table.concat(tick.changes)) }
  local size = pieces.size(changes)
  local head = encode.number(TICK.tick, number)
    .. encode.fixed(TICK.time, tick.time)
    .. encode.number(TICK.ack, math.min(self.answered, number - 1))
    .. (tick.version and encode.bytes(TICK.version, tick.version) or "")
    .. (has_bulk_forms and encode.number(TICK.tables, true) or "")
    .. encode.head(TICK.changes, size)
  return encode.head(fields.request.tick, #head + size) .. head, changes
end

---@param commands {tick: integer, version: string?, durable: integer?}
---@param next_to_write integer
---@param notify fun(code: string, message: string)
---@return boolean is_new False for a reply that had come before.
function Kept:acknowledge(commands, next_to_write, notify)
  local is_new = commands.tick > self.answered
  if is_new then
    local tick = self.ticks[commands.tick]
    self.answered, tick.version = commands.tick, commands.version
    self.answered_bytes = self.answered_bytes + pieces.size(tick.changes) + BYTES_BESIDE_CHANGES
  end
  self.durable = math.max(self.durable, commands.durable or 0)
  for oldest = self.first, math.min(self.answered, next_to_write - 1) do
    if oldest > self.durable then
      if self.answered_bytes <= self.most_bytes then
        break
      elseif not self.dropped_too_soon then
        notify("resume_lost", "the ticks kept for resending passed buffer_bytes")
      end
      self.dropped_too_soon = oldest
    end
    self.answered_bytes = self.answered_bytes - pieces.size(self.ticks[oldest].changes) - BYTES_BESIDE_CHANGES
    self.ticks[oldest], self.first = nil, oldest + 1
  end
  if self.dropped_too_soon and self.durable >= self.dropped_too_soon then
    self.dropped_too_soon = nil
    notify("resume_restored", "the server has stored every tick that was dropped")
  end
  return is_new
end

return Kept
