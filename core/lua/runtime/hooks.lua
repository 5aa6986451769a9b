-- The helpers that rewritten scripts call (see rewrite.hpp). In compiled code most of them cost nothing.
local blackboard = require "blackboard"
local budget = require "budget"
local commands = require "commands"
local jit_faults = require "jit_faults"
local join = require "joining"
local numbers = require "numbers"
local order = require "order"
local views = require "views"

local type, tonumber, loadstring, setfenv = type, tonumber, loadstring, setfenv
local charge_bytes, pow, SHORT = budget.charge_bytes, numbers.pow, budget.BYTES_A_STEP
local charge_objects, hide = budget.charge_objects, jit_faults.hide

local function power(base, exponent)
  if tonumber(base) and tonumber(exponent) then return pow(base, exponent) end
  return base ^ exponent -- A metamethod, or the usual error.
end

--- An operand of `<`, which takes time for a long string.
local function weigh(value)
  if type(value) == "string" and #value > SHORT then charge_bytes(#value) end
  return value
end

--- A table or function that a script has just made.
---@param count integer It and the tables that are written inside it.
---@param items integer In all of those.
local function made(count, items, value)
  charge_objects(count, items)
  return hide(value)
end

local function pass(...)
  return ...
end

local hooks = {
  ---@type table<string, any> Stands for the global `math` in calls, and saves a look-up. sandbox.lua fills it.
  math = {},
  ---@type table<function, true> The tasks that only look inside their first input.
  borrowers = setmetatable({}, { __mode = "k" }),
}

local function borrows(task)
  hooks.borrowers[task] = true
  return task
end

---@param code string From rewrite().
---@param chunk_name string
---@param readable table Where the script finds globals.
---@param writable table Where it stores them.
---@return function? script
---@return string? problem
function hooks.compile(code, chunk_name, readable, writable)
  local chunk, problem = loadstring(code, chunk_name, "t")
  if not chunk then return nil, problem end
  return setfenv(chunk, readable)(budget.step, power, join, weigh, order.stamp, pass, writable,
    commands.FIELDS_FOLLOW, blackboard.get_at, blackboard.set_at, blackboard.entity_at, hooks.math, borrows, made,
    jit_faults.loop_bound, views.hold, views.id_in)
end

return hooks
