-- Sorting, and a `pairs` and `next` whose order depends on no address or hash seed: numbers and ids by size,
-- strings by bytes, false, true, then other keys in the order in which they were last stored as keys.
local budget = require "budget"
local frozen = require "frozen"
local digits_of = require("ids").digits_of
local host = require "host"

local type, rawget, rawequal, error, min, log, frame = type, rawget, rawequal, error, math.min, host.log, host.frame
-- LuaJIT compiles a loop over a function named `next` specially, and such a loop can hang.
local following = next
local metatable_of, charge, behind = debug.getmetatable, budget.charge, frozen.behind

local order = {}

local stamps = setmetatable({}, { __mode = "k" })
local last_stamp, last_stamp_of_loading = 0, 0

--- Must see every key that is stored in a table, unless it is a literal. Stamps from loading never change, so
--- that no call can reorder a file-level table for the next.
function order.stamp(key)
  local kind = type(key)
  if kind == "number" then
    -- Compiled code mishandles both of these.
    if key ~= key then error("table index is NaN") end
    if key == 0 then return 0 end
  elseif kind == "table" or kind == "function" or kind == "cdata" then
    local stamp = stamps[key]
    if not stamp or stamp > last_stamp_of_loading then
      last_stamp = last_stamp + 1
      stamps[key] = last_stamp
      if frozen.loading then last_stamp_of_loading = last_stamp end
    end
  end
  return key
end

local function rank(key)
  local kind = type(key)
  if kind == "number" then return 1, key end
  if kind == "string" then return 2, key end
  if kind == "boolean" then return 3, key and 1 or 0 end
  if digits_of[key] then return 1, key end
  return 4, stamps[key]
end

local function key_before(a, b)
  local a_rank, a_place = rank(a)
  local b_rank, b_place = rank(b)
  if a_rank ~= b_rank then return a_rank < b_rank end
  return a_place < b_place
end

local function merge(from, into, first, middle, last, before)
  local left, right = first, middle + 1
  for at = first, last do
    if left > middle or (right <= last and before(from[right], from[left])) then
      into[at], right = from[right], right + 1
    else
      into[at], left = from[left], left + 1
    end
  end
end

--- A stable merge sort, which any comparison leaves a permutation. `items` is used up.
---@return any[]
function order.sorted(items, count, before)
  local spare, width = {}, 1
  while width < count do
    for first = 1, count, 2 * width do
      merge(items, spare, first, min(first + width - 1, count), min(first + 2 * width - 1, count), before)
    end
    items, spare, width = spare, items, 2 * width
  end
  return items
end

--- The same whatever order the items come in.
function order.charge_sort(count)
  charge(count + count * log(count + 1) / 4)
end

---@return any[]
local function keys_of(subject)
  local keys, count, in_order = {}, 0, true
  for key in following, subject do
    in_order = in_order and (count == 0 or key_before(keys[count], key))
    count = count + 1
    keys[count] = key
  end
  order.charge_sort(count)
  return in_order and keys or order.sorted(keys, count, key_before)
end
order.keys_of = keys_of

local function advance(walk)
  local at = walk.at + 1
  local key = walk.keys[at]
  walk.at = at
  if rawequal(key, nil) then return nil end
  local value = rawget(walk.subject, key)
  if rawequal(value, nil) then return advance(walk) end
  return key, value
end

local function walkable(subject, name)
  if type(subject) ~= "table" then
    error("bad argument #1 to '" .. name .. "' (table expected, got " .. type(subject) .. ")")
  end
  return behind[subject] or subject
end

function order.pairs(subject)
  subject = walkable(subject, "pairs")
  local metatable = metatable_of(subject)
  local own = metatable and rawget(metatable, "__pairs")
  if own then return own(subject) end
  return advance, { subject = subject, keys = keys_of(subject), at = 0 }, nil
end

local function first_entry(subject)
  local first, count = nil, 0
  for key in following, subject do
    if count == 0 or key_before(key, first) then first = key end
    count = count + 1
  end
  charge(count / 2)
  if count == 0 then return nil end
  return first, rawget(subject, first)
end

-- The keys of each table that `next` is part-way through, so that a whole walk sorts only once.
local walks = setmetatable({}, { __mode = "k" })

function order.next(subject, key)
  subject = walkable(subject, "next")
  if rawequal(key, nil) then
    walks[subject] = nil
    return first_entry(subject)
  end
  local walk = walks[subject]
  -- What a call costs must not depend on a walk that an earlier call left unfinished.
  if walk and (walk.batch ~= budget.batch or walk.call ~= frame.next) then walk = nil end
  if not walk or not rawequal(walk.keys[walk.at], key) then
    if key ~= key or select(2, rank(key)) == nil then error("invalid key to 'next'") end
    local keys, at = keys_of(subject), 0
    while not rawequal(keys[at + 1], nil) and not key_before(key, keys[at + 1]) do at = at + 1 end
    walk = { keys = keys, at = at, batch = budget.batch, call = frame.next }
    walks[subject] = walk
  end
  walk.subject = subject -- Only for now: it would keep its own entry in `walks` alive.
  local next_key, value = advance(walk)
  walk.subject = nil
  return next_key, value
end

return order
