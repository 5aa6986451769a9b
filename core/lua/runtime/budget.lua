-- Counts the steps of one call, and keeps the errors that end a call from being caught.
local collect = require "collect"
local host = require "host"

local type, error, xpcall, min, max = type, error, xpcall, math.min, math.max
local locate = require("handlers").locate
local has_stopped, run_out_of_steps = host.has_stopped, host.run_out_of_steps
local wants_collection, note_collection = host.wants_collection, host.note_collection

local LIMIT = host.step_limit()
local SLICE = min(LIMIT, 4096) -- Steps between two checks of memory.
local RESERVE = LIMIT - SLICE
local BYTES_A_STEP = 64
local LONG_STRING = 32768
local STEPS_AN_ERROR = 100 -- Unwinding is slow.
local STEPS_AN_OBJECT = 2 -- For making a table, a function or a string, beside its size.
local SHORT_CALL = 64 -- In steps.

local left, reserve = SLICE, RESERVE
local object_steps = 0 -- Loading happens once, and may build large tables of data.

local budget = {
  LIMIT = LIMIT,
  BYTES_A_STEP = BYTES_A_STEP,
  batch = 0, -- With `frame.next`, it tells one call from another.
}

function budget.end_loading()
  object_steps = STEPS_AN_OBJECT
end

--- Ends the call for a reason that C++ knows already.
local function stop()
  error("stopped")
end
budget.stop = stop

--- Ends the call if the heap, with `coming` more bytes, would pass its cap.
---@param coming number
local function check_memory(coming)
  if wants_collection(coming) == 0 then return end
  collect()
  note_collection(coming, max(LIMIT - left - reserve, 0))
  if has_stopped() ~= 0 then stop() end
end
budget.check_memory = check_memory

local function take_slice()
  local total = left + reserve
  if total < 0 then
    run_out_of_steps()
    stop()
  end
  check_memory(0)
  left = min(total, SLICE)
  reserve = total - left
end

function budget.begin()
  left, reserve = SLICE, RESERVE
end

--- Ends a call. A short one is covered by the engine's price for the node. Nor can a batch of those allocate much,
--- and C++ checks the cap after each batch.
function budget.finish()
  if left + reserve >= LIMIT - SHORT_CALL then return end
  check_memory(0)
  host.charge_steps(LIMIT - left - reserve)
end

--- Charges the engine's budgets for a call that has ended in an error.
function budget.finish_failed()
  local used = LIMIT - left - reserve
  if used > SHORT_CALL then host.charge_steps(used) end
end

--- For the runtime's own set-up, whose cost depends on what this VM has done before.
function budget.lift()
  left = math.huge
end

function budget.step()
  left = left - 1
  if left < 0 then take_slice() end
end

---@param steps number Nothing is charged for NaN or less than 0.
local function charge(steps)
  if steps > 0 then
    left = left - steps
    if left < 0 then take_slice() end
  end
end
budget.charge = charge

---@param count integer Of new tables, functions or strings.
---@param items integer In those tables.
function budget.charge_objects(count, items)
  charge(count * object_steps + items / 4)
end

---@param bytes number
function budget.charge_bytes(bytes)
  charge(bytes / BYTES_A_STEP)
end

--- Before making a string of that size.
---@param bytes number
function budget.make_room(bytes)
  if bytes > LONG_STRING then check_memory(bytes) end
end

---@return number
function budget.remaining()
  return left + reserve
end

local function after_protected_call(ok, ...)
  if not ok then
    local problem = ...
    if type(problem) == "string" then host.note_error(problem, #problem) end
    if has_stopped() ~= 0 then stop() end
    charge(STEPS_AN_ERROR)
  end
  return ok, ...
end

function budget.pcall(callee, ...)
  return after_protected_call(xpcall(callee, locate, ...))
end

local function handled(handler, ok, ...)
  if ok then return true, ... end
  local _, outcome = budget.pcall(handler, (...))
  return false, outcome
end

--- The handler runs after the stack has unwound, which a script without the debug library cannot tell.
function budget.xpcall(callee, handler, ...)
  return handled(handler, budget.pcall(callee, ...))
end

return budget
