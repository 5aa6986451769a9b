-- Calls one function for each agent of a batch.
--
-- boot.lua loads this file afresh for each function. LuaJIT keeps traces by bytecode, so a copy's traces are its
-- own, and all that is fixed here becomes a constant in them. With hundreds of tasks, each further trace is time spent
-- compiling and missing the cache. So nearly all is in one function, with one way out of its loop.
local blackboard = require "blackboard"
local budget = require "budget"
local host = require "host"
local outcomes = require "outcomes"
local ports = require "ports"
local values = require "values"

local bb, forget_memory, put_memory_away = blackboard.bb, blackboard.forget_memory, blackboard.put_memory_away
local begin, frame, ask_for_input, decode = budget.begin, host.frame, host.input, values.decode
local finish = budget.finish
local inputs_from, show_first_input = ports.inputs_from, ports.show_first_input
local gather, write_only_output, write_outputs = ports.gather, ports.write_only_output, ports.write_outputs
local SUCCESS, FAILURE = outcomes.SUCCESS, outcomes.FAILURE

---@type function, fun(status: any): integer, integer, integer, boolean
local callee, outcome_of, input_count, output_count, borrows_first_input = ...

--- Not shared: LuaJIT may give up on a function that always leads to a loop, as decoding a long list does.
---@param index integer From 0, below Frame::kInputs.
local function input(index)
  local raw = frame.inputs[index][frame.row]
  if raw == raw then return raw end
  return (decode(ask_for_input(index)))
end

local call = output_count <= 2 and callee or function(...) return gather(callee(...)) end

-- Refilled for each call, for a task that only looks inside the list that it is given.
local lent, lent_count = {}, 0

-- With `...`, LuaJIT does not keep trying to compile the way into the loop.
return function(...)
  local args = ...
  while true do
    local index = frame.next
    if index >= frame.count then return end
    frame.next = index + 1
    frame.row = frame.rows[index] -- Last, so that the JIT need not read it back.
    forget_memory()
    begin()

    local given
    local count = borrows_first_input and show_first_input()
    if count then
      for at = 1, count do lent[at] = frame.numbers[at - 1] end
      if count < lent_count then
        for at = count + 1, lent_count do lent[at] = nil end
      end
      given, lent_count = lent, count
    elseif input_count > 0 then
      given = input(0)
    end

    local status, first, second, rest
    if input_count == 0 then
      status, first, second, rest = call(bb, args)
    elseif input_count == 1 then
      status, first, second, rest = call(bb, args, given)
    elseif input_count == 2 then
      status, first, second, rest = call(bb, args, given, input(1))
    elseif input_count == 3 then
      status, first, second, rest = call(bb, args, given, input(1), input(2))
    else
      status, first, second, rest = call(bb, args, given, inputs_from(1, input_count))
    end

    local outcome = status == true and SUCCESS or status == false and FAILURE or outcome_of(status)
    put_memory_away(outcome > SUCCESS)
    if output_count == 1 and outcome <= SUCCESS then write_only_output(first) end
    if output_count > 1 and outcome <= SUCCESS then write_outputs(output_count, first, second, rest) end
    finish()
    frame.outcomes[index] = outcome
  end
end
