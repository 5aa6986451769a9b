-- Runs node modules that were written for behavior3lua.
--
-- Such a module calls its children. Here that call yields a coroutine, which is resumed in the same tick with the
-- child's status. A child that stays running makes the module return, so no coroutine outlives its tick.
local environment = require "behavior3_env"
local blackboard = require "blackboard"
local budget = require "budget"
local host = require "host"
local order = require "order"
local outcomes = require "outcomes"
local registry = require "registry"
local sandbox = require "sandbox"
local text = require "text"

local type, error, select, xpcall = type, error, select, xpcall
local create, resume, yield = coroutine.create, coroutine.resume, coroutine.yield
local bb, frame, env, blame = blackboard.bb, host.frame, environment.env, require("handlers").blame

local STATUS_OF = { [outcomes.FAILURE] = "FAIL", [outcomes.SUCCESS] = "SUCCESS", [outcomes.RUNNING] = "RUNNING" }
local OUTCOME_OF = {
  FAIL = outcomes.FAILURE,
  SUCCESS = outcomes.SUCCESS,
  RUNNING = outcomes.RUNNING,
  ABORT = outcomes.RESET,
}
local OPERATORS = { ["!="] = "~=", ["&&"] = " and ", ["||"] = " or " }
local NIL = {}

sandbox.provide("behavior_ret", { SUCCESS = "SUCCESS", FAIL = "FAIL", RUNNING = "RUNNING", ABORT = "ABORT" })
sandbox.provide("behavior_event", {
  INTERRUPTED = "treeInterrupted",
  BEFORE_RUN = "beforeRunTree",
  AFTER_RUN = "afterRunTree",
  AFTER_RUN_SUCCESS = "afterRunTreeSuccess",
  AFTER_RUN_FAILURE = "afterRunTreeFailure",
})
sandbox.provide("behavior_util", {
  NIL = NIL,
  warn = function(_, message) blackboard.print(message) end,
  check_oneof = function(node, slot, input, arg, default)
    local value = arg
    if (node.data.input[slot] or "") ~= "" then
      if input == nil and default == nil then error("the input '" .. node.data.input[slot] .. "' is unset") end
      value = input
    end
    if value == nil and not rawequal(default, NIL) then return default end
    return value
  end,
})

--- Rewrites the operators that behavior3lua's expressions borrow from C, outside strings.
local function as_lua(expression)
  local parts, quote, at = {}, nil, 1
  while at <= #expression do
    local one, two = string.sub(expression, at, at), string.sub(expression, at, at + 1)
    local pair = quote and one == "\\" and two or not quote and OPERATORS[two]
    if one == quote then quote = nil elseif not quote and (one == '"' or one == "'") then quote = one end
    parts[#parts + 1] = pair or one
    at = at + (pair and 2 or 1)
  end
  return "return " .. table.concat(parts)
end

local expression_globals = environment.sealed {
  __index = function(_, key)
    local value = environment.get_var(nil, key)
    if value == nil and key == "math" then return sandbox.globals.math end
    return value
  end,
}

local expressions = {}

local node_methods = {}

function node_methods.yield(_, _, value)
  environment.current().saved = value or true
  return "RUNNING"
end

function node_methods.resume()
  local call = environment.current()
  return call.saved, call.last_ret
end

function node_methods.get_env_args(node, key)
  local source = node.args[key]
  if type(source) ~= "string" then return source end
  budget.charge(#source / 4)
  if not expressions[source] then
    local compiled, problem = sandbox.compile_text(as_lua(source), expression_globals)
    expressions[source] = compiled or error("the argument '" .. key .. "' is no expression: " .. problem)
  end
  return (expressions[source]())
end

local CHILD = {} -- The status with which a call gives way to a child.
local places = {} -- Each child's index.

function node_methods.run(child)
  local call = environment.current()
  if not call.thread or not rawequal(call.node.children[places[child] or 0], child) then
    error("a module can run only its own children")
  end
  host.choose_child(places[child] - 1)
  call.last_ret = yield(true, CHILD)
  return call.last_ret
end

local node_metatable = { __index = node_methods, __metatable = false }

local function make_node(site, tree)
  environment.with_digit_keys(site.args)
  local node = { name = site.name, id = site.id, args = site.args, tree = tree, data = site, children = {} }
  node.info = "node " .. tree.name .. "." .. text.of(site.id) .. " " .. site.name
  for index, child in ipairs(site.children or {}) do
    node.children[index] = make_node(child, tree)
    places[node.children[index]] = index
  end
  return setmetatable(node, node_metatable)
end

local function outcome_of(status)
  return OUTCOME_OF[status] or outcomes.CHILD
end

local suspended = {} -- By node, then by row: the calls that are waiting for a child.

local function leave(call, ok, status, ...)
  if not ok then error(status, 0) end
  environment.write_back()
  if rawequal(status, CHILD) then
    blackboard.put_memory_away(true) -- First, since a fault after the next line would strand the call.
    suspended[call.node][frame.row] = call
    return status
  end
  if call.abort then status = "ABORT" end
  if not OUTCOME_OF[status] then error("returned " .. text.of(status) .. ", which is not in behavior_ret") end
  if status == "RUNNING" then bb:memory().saved = call.saved or true end
  return status, ...
end

local function leave_thread(call, resumed, ...)
  if not resumed then error((...), 0) end
  return leave(call, ...)
end

local function start(run, node, ...)
  local call = { node = node, saved = bb:memory().saved, loans = {} }
  call.last_ret = STATUS_OF[frame.child_outcome]
  environment.enter(call)
  for slot = 1, select("#", ...) do
    local input = select(slot, ...)
    if type(input) == "table" then environment.lend(node.data.input[slot], environment.with_digit_keys(input)) end
  end
  if not suspended[node] then return leave(call, true, run(node, env, ...)) end
  call.thread = create(xpcall)
  return leave_thread(call, resume(call.thread, run, blame, node, env, ...))
end

local function take_suspended(node)
  local calls = suspended[node]
  local call = calls and calls[frame.row]
  if call then calls[frame.row] = nil end
  return call
end

local function args_for(site)
  local node = make_node(site, { name = site.tree })
  suspended[node] = #node.children > 0 and {} or nil
  return node
end

local function define(name, module)
  local run = module.run
  local phase = { outcome_of = outcome_of }
  function phase.callee(_, node, ...)
    local call = take_suspended(node)
    if not call then return start(run, node, ...) end
    environment.enter(call)
    return leave_thread(call, resume(call.thread, STATUS_OF[frame.child_outcome]))
  end
  local abort = registry.handler(function(_, node) take_suspended(node) end)
  local phases = { run = phase, after = phase, abort = abort }
  registry.define("module", name, module, { args_for = args_for, phases = phases })
end

local function is_module(value)
  return type(value) == "table" and type(value.run) == "function"
end

local behavior3 = {}

--- Registers what a file has returned, if it is a module or a table of modules by name.
function behavior3.adopt(result, path)
  if is_module(result) then return define(result.name or string.match(path, "([^/]*)%.lua$"), result) end
  if type(result) ~= "table" then return end
  for name, module in order.pairs(result) do
    if type(name) == "string" and is_module(module) then define(name, module) end
  end
end

return behavior3
