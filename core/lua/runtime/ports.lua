-- The parts of batch.lua's work on inputs and outputs that every task can share.
local budget = require "budget"
local host = require "host"
local values = require "values"

local unpack = unpack
local frame, ask_for_input, show_numbers = host.frame, host.input, host.show_numbers
local add_output, write_outputs, write_only_output = host.add_output, host.write_outputs, host.write_only_output
local charge, stop, decode, encode = budget.charge, budget.stop, values.decode, values.encode

local ports = {}

--- The inputs from `first` to before `count`.
function ports.inputs_from(first, count)
  local inputs = {}
  for index = first, count - 1 do inputs[index] = decode(ask_for_input(index)) end
  return unpack(inputs, first, count - 1)
end

--- Shows the first input as `frame.numbers`, if it is a short list of them, for what decoding it would cost.
---@return integer? count
function ports.show_first_input()
  local count = show_numbers(frame.inputs[0][frame.row])
  if count < 0 then return nil end
  charge(count + 1)
  return count
end

function ports.write_only_output(value)
  if write_only_output(encode(value, "output 1")) == 0 then stop() end
end

---@param count integer At least 2.
---@param rest? any[] Those after the second.
function ports.write_outputs(count, first, second, rest)
  add_output(encode(first, "output 1"))
  add_output(encode(second, "output 2"))
  if count >= 3 then
    for i = 3, count do add_output(encode(rest[i - 2], "output " .. i)) end
  end
  if write_outputs() == 0 then stop() end
end

--- Puts a call's results after the third in a table.
function ports.gather(status, first, second, ...)
  return status, first, second, { ... }
end

return ports
