-- The table library that scripts see: metered, with Lua 5.3's additions and a stable sort.
local budget = require "budget"
local behind = require("frozen").behind
local digits_of = require("ids").digits_of
local hide = require("jit_faults").hide
local order = require "order"
local text = require "text"

local type, error, select, tonumber, rawget, rawset, unpack = type, error, select, tonumber, rawget, rawset, unpack
local insert, remove, floor = table.insert, table.remove, math.floor
local charge, charge_bytes = budget.charge, budget.charge_bytes

local MOVES_A_STEP = 8

local function check(list, name)
  if type(list) ~= "table" then
    error("bad argument #1 to '" .. name .. "' (table expected, got " .. type(list) .. ")")
  end
end

local function check_writable(list, name)
  check(list, name)
  if behind[list] then error("table." .. name .. " cannot change the globals or a library") end
end

local function whole(value, position, name)
  local number = tonumber(value)
  if number == nil or number ~= number then
    error("bad argument #" .. position .. " to '" .. name .. "' (number expected, got " .. type(value) .. ")")
  end
  return floor(number)
end

local tables = { getn = table.getn }

function tables.insert(list, ...)
  check_writable(list, "insert")
  if select("#", ...) ~= 2 then
    insert(list, ...)
    return
  end
  local position, value = ...
  position = whole(position, 2, "insert")
  if position < 1 or position >= 2 ^ 31 then error("bad argument #2 to 'insert' (position out of bounds)") end
  charge((#list - position) / MOVES_A_STEP)
  insert(list, position, value)
end

function tables.remove(list, position)
  check_writable(list, "remove")
  if position == nil then return (remove(list)) end
  position = whole(position, 2, "remove")
  if position < 1 or position > #list then return nil end
  charge((#list - position) / MOVES_A_STEP)
  return (remove(list, position))
end

function tables.concat(list, separator, first, last)
  check(list, "concat")
  separator = text.argument(separator or "", 2, "concat")
  first, last = whole(first or 1, 3, "concat"), whole(last or #list, 4, "concat")
  local parts = {}
  for i = first, last do
    local item = rawget(list, i)
    if type(item) ~= "string" and type(item) ~= "number" and not digits_of[item] then
      error("invalid value (" .. type(item) .. ") at index " .. i .. " in table for 'concat'")
    end
    item = text.of(item)
    charge_bytes(#item + #separator + 16)
    parts[#parts + 1] = item
  end
  return text.join(parts, separator)
end

local function less(a, b)
  if type(a) == "string" then charge_bytes(#a) end
  return a < b
end

function tables.sort(list, before)
  check_writable(list, "sort")
  if before ~= nil and type(before) ~= "function" then
    error("bad argument #2 to 'sort' (function expected, got " .. type(before) .. ")")
  end
  local count, items = #list, {}
  order.charge_sort(count)
  for i = 1, count do items[i] = rawget(list, i) end
  items = order.sorted(items, count, before or less)
  for i = 1, count do rawset(list, i, items[i]) end
end

function tables.pack(...)
  charge(select("#", ...) / MOVES_A_STEP)
  return hide { n = select("#", ...), ... }
end

function tables.unpack(list, first, last)
  check(list, "unpack")
  first, last = whole(first or 1, 2, "unpack"), whole(last or #list, 3, "unpack")
  -- The JIT cannot compile the real one.
  if last < first then return end
  if last == first then return (rawget(list, first)) end
  if last == first + 1 then return rawget(list, first), (rawget(list, last)) end
  if last == first + 2 then return rawget(list, first), rawget(list, first + 1), (rawget(list, last)) end
  if last - first >= 8000 then error("too many results to unpack") end
  charge((last - first) / MOVES_A_STEP)
  return unpack(list, first, last)
end

function tables.move(from, first, last, to, into)
  check(from, "move")
  first, last, to, into = whole(first, 2, "move"), whole(last, 3, "move"), whole(to, 4, "move"), into or from
  charge((last - first) / 2)
  if to > first and to <= last and into == from then
    for offset = last - first, 0, -1 do into[to + offset] = from[first + offset] end
  else
    for offset = 0, last - first do into[to + offset] = from[first + offset] end
  end
  return into
end

function tables.maxn(list)
  local most = 0
  for key in order.pairs(list) do
    if type(key) == "number" and key > most then most = key end
  end
  return most
end

local function visit_each(visit, ...)
  for key, value in ... do
    charge(1)
    local result = visit(key, value)
    if result ~= nil then return result end
  end
end

function tables.foreach(list, visit)
  return visit_each(visit, order.pairs(list))
end

function tables.foreachi(list, visit)
  return visit_each(visit, ipairs(list))
end

return tables
