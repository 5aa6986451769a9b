-- Run once, in a plain Lua state: raises an error if LuaJIT gets wrong something that the sandbox cannot avoid.
-- None of these checks can crash a library that fails it.
local jit = require "jit"

jit.opt.start("hotloop=2", "hotexit=2")

local function check(fault, expected, run)
  for turn = 1, 40 do
    if run(turn) ~= expected then error(fault, 0) end
  end
end
jit.off(check)

local function count_up_to(list, ...)
  local count = 0
  for i = 1, #list do
    local most = ...
    if list[i] <= most then count = count + 1 end
  end
  return count
end
check("a compiled loop reads `...` wrongly", 4, function() return count_up_to({ 1, 2, 3, 4, 5, 6, 7, 8, 9 }, 4, 0) end)

-- Rounded twice, this is exactly 0. A fused multiply-add gives 2^-60.
local factors = { 1 + 2 ^ -30, -(1 + 2 ^ -29) }
if not pcall(jit.opt.start, "-fma") then error("it cannot turn off fused multiply-add", 0) end
check("compiled code fuses multiply and add", 0, function()
  local total = 0
  for _ = 1, 8 do total = total + (factors[1] * factors[1] + factors[2]) end
  return total
end)
