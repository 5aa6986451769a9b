-- Things to do later, in order of time: a binary heap.
local natives = require "swarm.natives"

local schedule = {}

--- While the swarm runs a tick, the time at which that was due.
---@type number?
schedule.tick_due = nil

--- What begins now counts from this time.
---@return number
function schedule.now() return schedule.tick_due or natives.now() end

---@class swarm.Appointment
---@field link swarm.Link?
---@field at number
---@field run fun(appointment: swarm.Appointment)

---@type swarm.Appointment[]
local heap = {}
local size = 0

---@param appointment swarm.Appointment
function schedule.add(appointment)
  size = size + 1
  local place = size
  while place > 1 do
    local parent = math.floor(place / 2)
    if heap[parent].at <= appointment.at then break end
    heap[place], place = heap[parent], parent
  end
  heap[place] = appointment
end

---@return swarm.Appointment
local function take_first()
  local first, last = heap[1], heap[size]
  heap[size], size = nil, size - 1
  local place = 1
  while place * 2 <= size do
    local child = place * 2
    if child < size and heap[child + 1].at < heap[child].at then child = child + 1 end
    if last.at <= heap[child].at then break end
    heap[place], place = heap[child], child
  end
  if size > 0 then heap[place] = last end
  return first
end

---@param now number
---@param after_each fun(link: swarm.Link?)
function schedule.run_until(now, after_each)
  while size > 0 and heap[1].at <= now do
    local appointment = take_first()
    appointment:run()
    after_each(appointment.link)
  end
end

return schedule
