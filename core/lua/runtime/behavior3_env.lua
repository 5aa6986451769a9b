-- The `env` that a behavior3lua module sees, and the state of the call that is using it.
--
-- Modules change tables in place, and expect the variable to change. So each table that a call has read or stored
-- is compared with a copy whenever control goes back to the engine, and is written back if it differs.
local blackboard = require "blackboard"
local budget = require "budget"
local host = require "host"
local order = require "order"
local values = require "values"

local type, error, rawget, rawequal = type, error, rawget, rawequal
local following = next -- As in order.lua.
local bb, frame, decode, encode = blackboard.bb, host.frame, values.decode, values.encode

--- From a module's `run` being called until it returns.
---@class ModuleCall
---@field node table
---@field saved any What node:yield stored.
---@field last_ret? string
---@field abort? boolean
---@field loans { key: string, value: table, copy: table }[]
---@field lent table<string, table> Loans that a second read should share.
---@field inner? table
---@field thread? thread

---@type ModuleCall
local call

local function copy_of(value, what)
  local copy = decode(encode(value, what))
  host.drop_values()
  return copy
end

local function is_same(value, copy)
  if type(value) ~= "table" or type(copy) ~= "table" then
    return rawequal(value, copy) or (value ~= value and copy ~= copy)
  end
  for key, item in following, copy do
    if not is_same(rawget(value, key), item) then return false end
  end
  for key in following, value do
    if rawequal(rawget(copy, key), nil) then return false end
  end
  return true
end

local function as_number(key)
  return type(key) == "string" and string.find(key, "^%-?%d+$") and #key < 16 and tonumber(key) or nil
end

-- At home, a key of digits that came from JSON is text. Here it has become a number, so let either find it.
local DIGIT_KEYS = {
  __index = function(subject, key) return rawget(subject, as_number(key)) end,
  __newindex = function(subject, key, value)
    rawset(subject, rawget(subject, as_number(key)) ~= nil and as_number(key) or key, value)
  end,
}

--- For a value that has just been decoded.
local function with_digit_keys(value)
  if type(value) ~= "table" then return value end
  for key, item in following, value do
    with_digit_keys(item)
    if type(key) == "number" then setmetatable(value, DIGIT_KEYS) end
  end
  return value
end

local function lend(key, value)
  for _, loan in ipairs(call.loans) do
    if loan.key == key then loan.key = nil end
  end
  budget.charge(#call.loans / 8)
  call.lent[key] = nil
  if type(value) ~= "table" then return value end
  call.lent[key] = value
  call.loans[#call.loans + 1] = { key = key, value = value, copy = copy_of(value, key) }
  return value
end

local function get_var(_, key)
  if key == nil then return nil end
  return call.lent[key] or lend(key, with_digit_keys(bb:get(key)))
end

local function set_var(_, key, value)
  if key == "" then return end
  bb:set(key, value)
  lend(key, value)
end

local function inner_vars(node)
  if not rawequal(node, call.node) then error("a module can reach only its own node's inner variables") end
  call.inner = call.inner or decode(host.kept()) or {}
  return call.inner
end

local function sealed(metatable)
  metatable.__metatable = false
  return setmetatable({}, metatable)
end

local variables = sealed {
  __index = get_var,
  __newindex = set_var,
  __pairs = function()
    local all = {}
    for _, key in ipairs(decode(host.variable_names())) do all[key] = get_var(nil, key) end
    return order.pairs(all)
  end,
}

local function refuse_write(_, key)
  error("cannot set '" .. (type(key) == "string" and key or "?") .. "' here, since it would outlive the call; "
    .. "use env:set_var, or a field of env.owner")
end

local members = {
  bb = bb,
  owner = variables,
  vars = variables,
  ctx = sealed { __index = function(_, key) return key == "time" and frame.now or nil end, __newindex = refuse_write },
  get_var = get_var,
  set_var = set_var,
}

function members.get_inner_var(_, node, key)
  local inner = inner_vars(node)
  if key == "YIELD" then return call.saved end
  return inner[key]
end

function members.set_inner_var(_, node, key, value)
  local inner = inner_vars(node)
  if key == "YIELD" then call.saved = value else inner[order.stamp(key)] = value end
end

local function refuse_stack(key)
  if key == "stack" or key == "push_stack" or key == "pop_stack" then
    error("env." .. key .. " belongs to the engine here; use the built-in Parallel, or write a brainyard.node")
  end
end

local environment = {}

environment.env = sealed {
  __index = function(_, key)
    refuse_stack(key)
    if key == "last_ret" or key == "abort" then return call[key] end
    return members[key]
  end,
  __newindex = function(_, key, value)
    refuse_stack(key)
    if key ~= "last_ret" and key ~= "abort" then refuse_write(nil, key) end
    call[key] = value
  end,
}
environment.lend = lend
environment.with_digit_keys = with_digit_keys
environment.get_var = get_var
environment.sealed = sealed

---@param entered ModuleCall
function environment.enter(entered)
  call = entered
  call.lent = {} -- A child may have changed any variable.
end

---@return ModuleCall
function environment.current()
  return call
end

function environment.write_back()
  for _, loan in ipairs(call.loans) do
    if loan.key then
      local copy = copy_of(loan.value, loan.key)
      if not is_same(copy, loan.copy) then bb:set(loan.key, copy) end
      loan.copy = copy
    end
  end
  if call.inner and host.keep(encode(call.inner, "the inner variables")) == 0 then budget.stop() end
end

return environment
