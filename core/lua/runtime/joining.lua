-- The `..` operator of rewritten scripts. It pays for long strings and prints every digit of an integer. It also
-- calls `__concat` itself, because LuaJIT can crash while it compiles a `..` that does.
local budget = require "budget"
local ids = require "ids"

local type, error, rawget, concat, metatable_of = type, error, rawget, table.concat, debug.getmetatable
local in_full, digits_of, join_id = ids.in_full, ids.digits_of, ids.join
local charge_bytes, charge_objects, SHORT = budget.charge_bytes, budget.charge_objects, budget.BYTES_A_STEP

local function is_text(value)
  return type(value) == "string" or type(value) == "number"
end

local function paid_for(value)
  if type(value) == "number" then return in_full(value) end
  if type(value) == "string" and #value > SHORT then
    charge_bytes(#value)
    budget.make_room(#value)
  end
  return value
end

local function metamethod_of(value)
  if digits_of[value] then return join_id end
  local metatable = type(value) == "table" and metatable_of(value)
  return metatable and rawget(metatable, "__concat")
end

--- From the right, as Lua does: each run of strings at once, and anything else through its metamethod.
local function join_list(parts, last)
  for at = 1, last do parts[at] = paid_for(parts[at]) end
  while last > 1 do
    local first, left, right = last - 1, parts[last - 1], parts[last]
    if is_text(left) and is_text(right) then
      while is_text(parts[first - 1]) do first = first - 1 end
      parts[first] = concat(parts, "", first, last)
    else
      local own = metamethod_of(left) or metamethod_of(right)
        or error("attempt to concatenate a " .. (is_text(left) and type(right) or type(left)) .. " value")
      parts[first] = own(left, right)
    end
    last = first
  end
  return parts[1]
end

--- Up to six strings or numbers need no table and no loop.
---@param count integer Of the operands that follow; at least 2.
return function(count, ...)
  charge_objects(1, 0)
  local a, b, c, d, e, f = ...
  if count < 6 then f = "" end
  if count < 5 then e = "" end
  if count < 4 then d = "" end
  if count < 3 then c = "" end
  if count <= 6 and is_text(a) and is_text(b) and is_text(c) and is_text(d) and is_text(e) and is_text(f) then
    return paid_for(a) .. paid_for(b) .. paid_for(c) .. paid_for(d) .. paid_for(e) .. paid_for(f)
  end
  return join_list({ ... }, count)
end
