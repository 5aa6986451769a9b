-- Keeps scripts away from faults in LuaJIT's compiler that were mended after Debian 12's luajit2 was made.
-- docs/reference/lua.md lists them. Nothing here changes a result, so what costs time is done only on an old library.
local jit = require "jit"

local MARCH_2025 = 1741700000 -- Since 2023, a version ends with the time of its last commit.
local is_old = (tonumber(string.match(jit.version, "^LuaJIT 2%.1%.(%d+)$")) or 0) < MARCH_2025

jit.opt.start("-fma")
if is_old then jit.opt.start("-abc") end -- It can drop a bounds check that is needed.

local jit_faults = {}

--- For scripts that both read items and add to tables: the compiler can move such a read past the table's growth.
function jit_faults.expect_growing_lists()
  if is_old then jit.opt.start("-fuse") end
end

local box = { false, place = 1 } -- The compiler cannot take a field for a constant.

--- Returns a new table, but so that the compiler cannot tell what it holds. It would otherwise work that out from
--- the constructor, and gets it wrong after a rehash and when a field's type changes between turns of a loop.
---@generic T
---@param value T
---@return T
function jit_faults.hide(value)
  if not is_old then return value end
  box[1] = value
  value = box[box.place]
  box[1] = false
  return value
end

local function leave_uncompiled() end
jit.off(leave_uncompiled)

--- The start, limit or step of a numeric `for`. A loop that was compiled while one was NaN runs when it should not.
function jit_faults.loop_bound(value)
  if value ~= value then leave_uncompiled() end
  return value
end

return jit_faults
