-- The C++ side, as FFI functions, and the memory that both sides share.
--
-- C++ is only ever called through the FFI, which the JIT compiles, and never raises an error: so traces are not
-- cut short, and no Lua error unwinds through a C++ frame.
--
-- Throughout the runtime, `return (f())` avoids a tail call to a built-in function. A trace that starts at the caller
-- cannot follow one, and once LuaJIT has given up on a function, it gives up on every trace that calls it.
local ffi = require "ffi"
local natives = require "natives"

-- The layout of Frame in context.hpp.
ffi.cdef [[
struct frame {
  const double* const* vars;
  const double* inputs[3];
  const double* const* entity_columns;
  const struct { double id; uint32_t place; }* entity_shortcuts;
  const double* numbers;
  const uint16_t* rows;
  uint32_t* commands_sent;
  double now, tick, length;
  int32_t entity_mask, count, next, row, child_outcome, staged_count;
  struct { uint32_t name; double value; } fields[6];
  uint8_t outcomes[1024];
  uint32_t staged_actions[1024];
  uint16_t staged_rows[1024];
};
]]

---@type table<string, any>
local host = {}
for name, native in pairs(natives) do
  host[name] = ffi.cast(native.signature, native.address)
end
host.frame = ffi.cast("struct frame*", host.frame_address())

return host
