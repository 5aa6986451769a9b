-- The `brainyard` global, through which scripts define tasks, nodes, watchers and trees as they load.
local budget = require "budget"
local frozen = require "frozen"
local host = require "host"
local order = require "order"
local outcomes = require "outcomes"
local sandbox = require "sandbox"
local text = require "text"
local values = require "values"

local type, error, floor = type, error, math.floor
local frame, decode = host.frame, values.decode

local DEEPEST_TREE = 1000 -- Two tables for each level, and more than the loader allows.

local STATUSES = {
  success = outcomes.SUCCESS,
  failure = outcomes.FAILURE,
  running = outcomes.RUNNING,
  waiting = outcomes.WAITING,
}
local DESCRIPTIVE_FIELDS = { "type", "desc", "doc", "args", "input", "output", "children", "parallel" }

--- One function of a node, in the form that batch.lua takes.
---@class Phase
---@field callee fun(bb: any, args: table, ...): any
---@field outcome_of fun(status: any): integer
---@field bare? boolean Gives no outputs.

---@class Definition
---@field phases table<string, Phase> By name: run, after, recheck, abort.
---@field args_for? fun(site: table): any What `callee` gets in place of the node's arguments.

local registry = {
  ---@type Definition[] In the order in which C++ has heard of them.
  definitions = {},
  declared = 0, -- Those, and trees.
}

local function shown(value)
  return type(value) == "string" and '"' .. string.sub(value, 1, 40) .. '"' or text.of(value)
end

local function task_outcome(status)
  if type(status) == "nil" then return outcomes.FAILURE end
  return STATUSES[status] or error("returned " .. shown(status)
    .. ', which is no status; return true, false, "success", "failure", "running" or "waiting"')
end

--- For a task with no outputs, which may return what it has found in place of true.
local function truthy_outcome(status)
  if type(status) == "nil" or type(status) == "string" then return task_outcome(status) end
  return outcomes.SUCCESS
end

local function parent_outcome(status)
  if type(status) ~= "number" then return task_outcome(status) end
  if not (status >= 1 and status <= host.child_count() and floor(status) == status) then
    error("asked for child " .. shown(status) .. " of " .. host.child_count())
  end
  host.choose_child(status - 1)
  return outcomes.CHILD
end

local function recheck_outcome(status)
  return type(status) == "nil" and outcomes.CARRY_ON or parent_outcome(status)
end

--- For a function whose result does not count.
---@return Phase
function registry.handler(callee)
  return { callee = callee, outcome_of = function() return outcomes.SUCCESS end, bare = true }
end

local function script_frame(level)
  local found = debug.getinfo(level, "Sl")
  if not found or string.sub(found.source, 1, 1) == "@" then return found end
  return script_frame(level + 1)
end

--- Tells C++ of something that a script has defined.
---@param declaration table Its `kind`, `name` and so on.
---@param run? function Faults that have no line of their own are blamed on where this begins.
local function declare(declaration, run)
  if not frozen.loading then error("brainyard." .. declaration.kind .. " can be called only while scripts load") end
  if type(declaration.name) ~= "string" or declaration.name == "" then
    error("brainyard." .. declaration.kind .. " needs a name first, not " .. shown(declaration.name))
  end
  local place, line = run and debug.getinfo(run, "S"), nil
  if place and string.sub(place.source, 1, 1) == "@" then line = place.linedefined end
  local caller = script_frame(2)
  if caller then place, line = caller, line and place.source == caller.source and line or caller.currentline end
  declaration.file, declaration.line = place and string.sub(place.source, 2), line
  registry.declared = registry.declared + 1
  host.declare(values.encode(declaration, "the " .. declaration.kind, DEEPEST_TREE))
end

---@param kind string
---@param name string
---@param spec table As a script wrote it.
---@param definition Definition
function registry.define(kind, name, spec, definition)
  local declaration = { kind = kind, name = name }
  for _, field in ipairs(DESCRIPTIVE_FIELDS) do declaration[field] = spec[field] end
  for phase in pairs(definition.phases) do declaration[phase] = true end
  declare(declaration, spec.run)
  registry.definitions[#registry.definitions + 1] = definition
end

local function set_of(words)
  local set = {}
  for word in string.gmatch(words, "%S+") do set[word] = true end
  return set
end

local EDITOR_FIELDS = "name type desc doc args input output icon color group status "
local FIELDS = {
  task = EDITOR_FIELDS .. "run abort",
  node = EDITOR_FIELDS .. "children parallel run after recheck abort",
}
local ARG_TYPES = "int float number bool boolean string json enum expr code lua"

local function check_args(args)
  for index, arg in order.pairs(args) do
    local name, kind = type(arg) == "table" and (arg.name or arg[1]), type(arg) == "table" and (arg.type or arg[2])
    if type(index) ~= "number" or type(name) ~= "string" then
      error('args must be a list such as { { name = "speed", type = "float", default = 3 } }')
    end
    if kind and not set_of(ARG_TYPES)[string.match(text.of(kind), "^[^%[?]*")] then
      error("the argument '" .. name .. "' has the type " .. shown(kind) .. "; the types are: " .. ARG_TYPES)
    end
  end
end

local function checked(kind, spec)
  if type(spec) == "function" then return { run = spec } end
  if type(spec) ~= "table" then error("brainyard." .. kind .. " needs a name, then a function or a table") end
  for field in order.pairs(spec) do
    if not set_of(FIELDS[kind])[field] then
      error("a " .. kind .. " has no field " .. shown(field) .. "; its fields are: " .. FIELDS[kind])
    end
  end
  for _, field in ipairs { "run", "after", "recheck", "abort" } do
    if (field == "run" or spec[field] ~= nil) and type(spec[field]) ~= "function" then
      error("the " .. kind .. "'s '" .. field .. "' must be a function, not " .. type(spec[field]))
    end
  end
  for _, field in ipairs { "args", "input", "output" } do
    local list = spec[field] or {}
    if type(list) ~= "table" or (field ~= "args" and #list == 0 and next(list) ~= nil) then
      error("the " .. kind .. "'s '" .. field .. "' must be a list")
    end
  end
  check_args(spec.args or {})
  return spec
end

local brainyard, tasks = {}, {}

function brainyard.task(name, spec)
  spec = checked("task", spec)
  registry.define("task", name, spec, {
    phases = {
      run = { callee = spec.run, outcome_of = #(spec.output or {}) > 0 and task_outcome or truthy_outcome },
      abort = spec.abort and registry.handler(spec.abort),
    },
  })
  tasks[name] = spec.run
end

function brainyard.node(name, spec)
  spec = checked("node", spec)
  local after, recheck = spec.after, spec.recheck
  if spec.parallel and (recheck or not after) then error("a parallel node needs 'after', and cannot have 'recheck'") end
  local function call_after(bb, args, ...)
    local succeeded = nil
    if frame.child_outcome ~= outcomes.RUNNING then succeeded = frame.child_outcome == outcomes.SUCCESS end
    if not after then return succeeded end
    return after(bb, args, host.child() + 1, succeeded, ...)
  end
  local function call_recheck(bb, args, ...)
    return recheck(bb, args, host.child() + 1, ...)
  end
  registry.define("node", name, spec, {
    phases = {
      run = { callee = spec.run, outcome_of = parent_outcome },
      after = { callee = call_after, outcome_of = parent_outcome },
      recheck = recheck and { callee = call_recheck, outcome_of = recheck_outcome },
      abort = spec.abort and registry.handler(spec.abort),
    },
  })
end

function brainyard.watch(key, watcher)
  if type(watcher) ~= "function" then error("brainyard.watch needs a key, then a function") end
  local function call_watcher(bb, _, new)
    local old = decode(host.kept())
    if host.keep(host.input(0)) == 0 then budget.stop() end
    watcher(bb, new, old)
  end
  registry.define("watch", key, { run = watcher }, { phases = { run = registry.handler(call_watcher) } })
end

function brainyard.tree(name, document)
  if type(document) ~= "table" then error("brainyard.tree needs a name, then a table") end
  declare { kind = "tree", name = name, document = document }
end

local ROOT_TYPES = set_of "selector sequence parallel decorator_repeat decorator_cooldown decorator_inverter"

--- Takes what a file has returned as a tree named after the file, if it plainly is one.
function registry.adopt_tree(result, path)
  if type(result) ~= "table" then return end
  local root = rawget(result, "root") or rawget(result, 1) or result
  if type(root) ~= "table" or not ROOT_TYPES[rawget(root, "type")] then return end
  local name = string.match(path, "^(.*)%.[^.]*$")
  registry.declared = registry.declared + 1
  host.declare(values.encode({ kind = "tree", name = name, file = path, document = root }, "the tree", DEEPEST_TREE))
end

function brainyard.id(digits)
  digits = text.argument(digits, 1, "id")
  local id = decode(host.make_integer(digits, #digits))
  host.drop_values()
  return id or error("brainyard.id needs the digits of a 64-bit integer, not " .. shown(digits))
end

sandbox.add_library("brainyard", brainyard)
sandbox.add_library("TaskRegistry", { register = brainyard.task, get = function(name) return tasks[name] end })

return registry
