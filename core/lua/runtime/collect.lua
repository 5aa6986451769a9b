-- A full collection, for when the heap has reached its cap. The JIT's traces lie in the same heap. They are no
-- script's doing, and differ from run to run, so they are dropped before they can make a script seem to hoard.
local host = require "host"
local jit = require "jit"

local collectgarbage, flush, trace_info = collectgarbage, jit.flush, require("jit.util").traceinfo

local CAP = host.byte_limit()
local BYTES_AN_INSTRUCTION, BYTES_AN_EXIT = 8, 256 -- The second is a guess, on the high side.

---@return number
local function bytes_of_traces()
  local bytes, number = 0, 1
  while true do
    local trace = trace_info(number)
    if not trace then return bytes end
    bytes = bytes + (trace.nins + trace.nk) * BYTES_AN_INSTRUCTION + trace.nexit * BYTES_AN_EXIT
    number = number + 1
  end
end
jit.off(bytes_of_traces)

local function collect()
  collectgarbage()
  if collectgarbage("count") * 1024 < CAP / 2 or bytes_of_traces() < CAP / 16 then return end
  flush()
  collectgarbage()
end
jit.off(collect)

return collect
