-- Positions and large ids that go straight from one blackboard call into the next. The script never sees them, so
-- they need no table and no id object. rewrite_calls.cpp marks such reads.
local ffi = require "ffi"
local budget = require "budget"

local cast, is_type, band, type, charge = ffi.cast, ffi.istype, require("bit").band, type, budget.charge
local words, ints = ffi.typeof "const uint64_t*", ffi.typeof "int32_t*"

local LIST_TAG, MAP_TAG, ID_TAG = 0x7FFD, 0x7FFE, 0x7FFF
local TOP = ffi.abi("le") and 3 or 0
local ADDRESS = 0x0000FFFFFFFFFFF8ULL
local MOST_HELD = 16
local bits = ffi.new "union { double raw; uint64_t whole; uint16_t parts[4]; }"

-- A read is copied, since a later argument may change its variable. Those of a command that is sent from within
-- another's arguments lie above the outer one's.
local copies = ffi.new("struct { uint64_t words[6]; uint64_t view; double steps; }[?]", MOST_HELD)
local held = 0

-- What stands for a copy among a command's arguments. It has no field that a script could name.
local Ticket = ffi.typeof "struct { int32_t : 32; }"
local tickets = {}
for place = 0, MOST_HELD - 1 do
  tickets[place] = Ticket()
  cast(ints, tickets[place])[0] = place
end

local views = {}

---@param raw number
---@return ffi.cdata*? id A uint64_t, if `raw` is a view of one.
function views.id_in(raw)
  bits.raw = raw
  if bits.parts[TOP] ~= ID_TAG or band(bits.parts[3 - TOP], 7) == 0 then return nil end
  return cast(words, band(bits.whole, ADDRESS))[0]
end

--- It charges what decoding the value would, and take() what encoding it would.
---@param raw number
---@return ffi.cdata*? ticket Nothing unless `raw` is a view.
function views.hold(raw)
  bits.raw = raw
  local tag, count, place = bits.parts[TOP], band(bits.parts[3 - TOP], 7), held
  if tag < LIST_TAG or count == 0 or place == MOST_HELD then return nil end
  local address = band(bits.whole, ADDRESS)
  local from, copy, size = cast(words, address), copies[place], tag == MAP_TAG and 2 * count or count
  local to = copy.words
  to[0] = from[0]
  if size > 1 then to[1] = from[1] end
  if size > 2 then to[2] = from[2] end
  if size > 3 then to[3] = from[3] end
  if size > 4 then to[4], to[5] = from[4], from[5] end
  copy.view = bits.whole - address + cast("uintptr_t", to)
  local steps = tag == ID_TAG and 0 or count + 1 + (tag == MAP_TAG and count / budget.BYTES_A_STEP or 0)
  copy.steps, held = steps, place + 1
  charge(steps)
  return tickets[place]
end

---@return ffi.cdata*? view The bits of a Value, which last until the next hold(). Nothing unless it is a ticket.
function views.take(value)
  if type(value) ~= "cdata" or not is_type(Ticket, value) then return nil end
  local place = cast(ints, value)[0]
  if place < held then held = place end
  charge(copies[place].steps)
  return copies[place].view
end

--- Begins a call. One that faulted may have left some held.
function views.let_go()
  held = 0
end

return views
