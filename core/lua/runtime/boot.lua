-- The functions that C++ calls (Entry in vm.hpp), in its order.
local jit = require "jit"

-- Hundreds of tasks need more than the defaults, and passing either limit throws every trace away.
jit.opt.start("maxtrace=30000", "maxmcode=65536", "sizemcode=256")
-- A trace holds a whole task and the runtime under it, and each tail call in it counts as an unrolled loop.
jit.opt.start("loopunroll=200", "callunroll=8", "maxrecord=12000", "maxsnap=2000", "maxirconst=2000")
-- LuaJIT counts loop turns in only 64 shared counters. With hundreds of tasks warming slowly, it could give up on a
-- short loop inside a task before it tried the task's own loop, and then neither would ever be compiled.
-- And until that loop is compiled, a branch of a helper that all tasks share is traced on through it, for up to 200
-- turns. So loops are compiled well before branches.
jit.opt.start("hotloop=4", "hotexit=40")

-- Traces of the set-up would only get in the way of those of tasks.
jit.off()

local behavior3 = require "behavior3"
local blackboard = require "blackboard"
local budget = require "budget"
local collect = require "collect"
local hooks = require "hooks"
local host = require "host"
local jit_faults = require "jit_faults"
local registry = require "registry"
local sandbox = require "sandbox"
local values = require "values"

local new_table = require "table.new"

local PHASES = { [0] = "run", "after", "recheck", "abort" } -- Phase in context.hpp.
local BATCH_CODE = string.dump(package.preload.batch)

local function add_file()
  local file = values.given()
  sandbox.add_file(file.path, file.code)
end

local function run_file()
  local path = values.given()
  budget.begin()
  local declared = registry.declared
  local result = sandbox.run_file(path)
  behavior3.adopt(result, path)
  if registry.declared == declared then registry.adopt_tree(result, path) end
end

local function preload()
  local name = values.given()
  budget.begin()
  sandbox.preload(name)
end

local function list_names()
  budget.lift()
  local names = sandbox.list_names()
  names.methods = blackboard.method_names()
  host.give_back(values.encode(names, "the names"))
end

-- For each scripted node of each tree, filled in when an agent first gets there. They are flat lists, since with
-- hundreds of trees each table on the way would be a cache miss.
local arguments, loops = {}, {}

local compile = jit.on

local function bind()
  local names = values.given()
  blackboard.bind(names.keys, names.words)
  arguments = new_table(names.sites, 0)
  for phase in pairs(PHASES) do loops[phase] = new_table(names.sites, 0) end
  sandbox.freeze()
  budget.end_loading()
  if names.grows_lists then jit_faults.expect_growing_lists() end
  if not names.compile then compile = jit.off end
  compile()
end

--- Gives each call the running agent's own arguments.
---@param callee function
---@return function
local function with_computed_args(callee)
  return function(bb, _, ...) return callee(bb, values.decode(host.computed_args()), ...) end
end

--- Nodes that use one function in the same way share its loop.
local function loop_for(phase, input_count, output_count, computes_args)
  if phase.bare then output_count = 0 end
  local shape = input_count .. " " .. output_count .. (computes_args and " computed" or "")
  local borrows = input_count > 0 and hooks.borrowers[phase.callee] == true
  local callee = computes_args and with_computed_args(phase.callee) or phase.callee
  phase[shape] = phase[shape] or loadstring(BATCH_CODE)(callee, phase.outcome_of, input_count, output_count, borrows)
  return phase[shape]
end

local function prepare_site(site)
  jit.off()
  local description = values.given()
  local definition = registry.definitions[description.definition + 1]
  for number, name in pairs(PHASES) do
    local phase = definition.phases[name]
    loops[number][site] = phase and loop_for(phase, #description.input, #description.output, description.computes_args)
  end
  arguments[site] = definition.args_for and definition.args_for(description) or description.args
  compile()
  return arguments[site]
end

local function run_batch(site, phase)
  budget.batch = budget.batch + 1
  local args = arguments[site] or prepare_site(site)
  return loops[phase][site](args)
end
jit.off(run_batch) -- It calls every task, so a trace of it would only branch and branch.

local function check_memory()
  budget.check_memory(0)
end

return add_file, run_file, preload, list_names, bind, run_batch, budget.finish_failed, collect, check_memory
