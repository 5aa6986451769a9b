-- The C++ side, as FFI functions, and the memory that both sides share.
--
-- C++ is only ever called through the FFI, which the JIT compiles, and never raises an error: so traces are not
-- cut short, and no Lua error unwinds through a C++ frame.
--
-- Throughout the runtime, `return (f())` avoids a tail call to a built-in function. A trace that starts at the caller
-- cannot follow one, and once LuaJIT has given up on a function, it gives up on every trace that calls it.
local ffi = require "ffi"
local natives = require "natives"

-- Entities::Shortcut, Match in pattern.hpp, and Frame in context.hpp.
ffi.cdef [[
struct shortcut { uint64_t id; int32_t place; };
struct match {
  double steps;
  const char* error;
  int32_t capture_count;
  struct { int32_t start, length; } whole, captures[32];
};
struct frame {
  const double* const* vars;
  const double* inputs[3];
  const double* const* entity_columns;
  const struct shortcut* entity_shortcuts;
  const double* numbers;
  const uint16_t* rows;
  uint32_t* commands_sent;
  double now, tick, length;
  int32_t entity_shift, count, next, row, child_outcome, staged_count;
  struct { uint32_t name; int32_t kind; double value; uint64_t word; } fields[6];
  uint8_t outcomes[1024];
  uint32_t staged_actions[1024];
  uint16_t staged_rows[1024];
};
]]

for _, placement in ipairs(require "layouts") do
  local struct, member = "struct " .. placement.type, placement.member
  local offset, size = 0, ffi.sizeof(struct)
  if member then
    local value = ffi.new(struct)[member]
    offset, size = ffi.offsetof(struct, member), type(value) == "cdata" and ffi.sizeof(value) or placement.size
  end
  assert(offset == placement.offset and size == placement.size, struct .. " differs from C++'s: " .. (member or "size"))
end

---@type table<string, any>
local host = {}
for name, native in pairs(natives) do
  host[name] = ffi.cast(native.signature, native.address)
end
host.frame = ffi.cast("struct frame*", host.frame_address())

return host
