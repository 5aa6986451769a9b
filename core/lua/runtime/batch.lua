-- Calls one function for each agent of a batch.
--
-- boot.lua loads this file afresh for each function. LuaJIT keeps traces by bytecode, so a copy's traces are its
-- own, and all that is fixed here becomes a constant in them.
local blackboard = require "blackboard"
local budget = require "budget"
local host = require "host"
local outcomes = require "outcomes"
local values = require "values"

local unpack = unpack
local bb, put_memory_away, begin, stop = blackboard.bb, blackboard.put_memory_away, budget.begin, budget.stop
local frame, input, add_output, write_outputs = host.frame, host.input, host.add_output, host.write_outputs
local write_only_output, decode, encode = host.write_only_output, values.decode, values.encode
local SUCCESS, FAILURE = outcomes.SUCCESS, outcomes.FAILURE

---@type function, fun(status: any): integer, integer, integer
local callee, outcome_of, input_count, output_count = ...

local function input_at(index)
  local raw = frame.inputs[index][frame.row]
  if raw == raw then return raw end
  return (decode(input(index)))
end

local function call(args)
  if input_count == 0 then return callee(bb, args) end
  local first = input_at(0)
  if input_count == 1 then return callee(bb, args, first) end
  local second = input_at(1)
  if input_count == 2 then return callee(bb, args, first, second) end
  local third = input_at(2)
  if input_count == 3 then return callee(bb, args, first, second, third) end
  local rest = {}
  for i = 4, input_count do rest[i] = decode(input(i - 1)) end
  return callee(bb, args, first, second, third, unpack(rest, 4, input_count))
end

local function settle(status, first, second, rest)
  local outcome = status == true and SUCCESS or status == false and FAILURE or outcome_of(status)
  local ended = outcome <= SUCCESS
  put_memory_away(not ended)
  if output_count == 0 or not ended then return outcome end
  if output_count == 1 then
    if write_only_output(encode(first, "output 1")) == 0 then stop() end
    return outcome
  end
  add_output(encode(first, "output 1"))
  add_output(encode(second, "output 2"))
  if output_count >= 3 then
    for i = 3, output_count do add_output(encode(rest[i - 2], "output " .. i)) end
  end
  if write_outputs() == 0 then stop() end
  return outcome
end

-- This does no work itself, because a trace cannot leave a loop and then a vararg function.
local function conclude(status, first, second, ...)
  return settle(status, first, second, output_count >= 3 and { ... })
end

local function visit(args, index)
  frame.row = frame.rows[index]
  begin()
  frame.outcomes[index] = conclude(call(args))
end

return function(args, first, last)
  -- A loop that keeps ending after one turn would be barred from the JIT for good.
  if first == last then return visit(args, first) end
  for index = first, last do visit(args, index) end
end
