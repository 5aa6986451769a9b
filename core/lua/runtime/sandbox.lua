-- The globals that scripts see, and the ways that code gets in: files, `require` and `load`.
local ffi = require "ffi"
local blackboard = require "blackboard"
local budget = require "budget"
local frozen = require "frozen"
local hooks = require "hooks"
local host = require "host"
local digits_of = require("ids").digits_of
local order = require "order"
local strings = require "strings"
local tables = require "tables"
local text = require "text"

local type, error, rawget, rawset, tonumber, setmetatable = type, error, rawget, rawset, tonumber, setmetatable
local behind, frame, charge, charge_bytes = frozen.behind, host.frame, budget.charge, budget.charge_bytes
local match, gsub = string.match, string.gsub

local globals = {
  _VERSION = _VERSION,
  assert = assert,
  error = error,
  getmetatable = getmetatable,
  ipairs = ipairs,
  rawequal = rawequal,
  type = type,
  next = order.next,
  pairs = order.pairs,
  pcall = budget.pcall,
  xpcall = budget.xpcall,
  print = blackboard.print,
  tostring = text.of,
  unpack = tables.unpack,
}
globals._G = frozen.view(globals, "")

local sandbox = {}

---@param name string
---@param functions table
function sandbox.add_library(name, functions)
  globals[name] = frozen.view(functions, name .. ".")
end

local bit_functions = {}
for name, operation in pairs(require "bit") do bit_functions[name] = operation end

sandbox.add_library("bit", bit_functions)
sandbox.add_library("math", require "numbers")
sandbox.add_library("string", strings)
sandbox.add_library("table", tables)
sandbox.add_library("utf8", require "unicode")
sandbox.add_library("os", {
  clock = function() return frame.now end,
  time = function() return math.floor(frame.now) end,
})

-- From here on the runtime must not call a method on a string: scripts can replace those.
debug.setmetatable("", { __index = strings, __metatable = false })

function globals.tonumber(value, base)
  if type(value) == "string" then charge_bytes(4 * #value) end
  if type(value) == "cdata" then value = digits_of[value] end
  if base == nil then return (tonumber(value)) end
  return (tonumber(value, base))
end

--- LuaJIT can crash while it compiles a loop that calls the real one with its index as text.
function globals.select(index, ...)
  if index == "#" then return (select("#", ...)) end
  return select(tonumber(index) or index, ...)
end

function globals.rawget(subject, key)
  return (rawget(behind[subject] or subject, key))
end

function globals.rawset(subject, key, value)
  if not behind[subject] then return (rawset(subject, order.stamp(key), value)) end
  subject[order.stamp(key)] = value
  return subject
end

function globals.rawlen(subject)
  return #subject
end

--- A weak table would show when the collector runs, so every table is strong.
function globals.setmetatable(subject, metatable)
  if type(metatable) == "table" and rawget(metatable, "__mode") ~= nil then rawset(metatable, "__mode", nil) end
  return (setmetatable(subject, metatable))
end

--- Compiles Lua text, rewritten as a file is. The caller pays.
---@param environment? table Its globals.
---@return function? chunk
---@return string? problem
function sandbox.compile_text(source, environment)
  local rewritten = host.rewrite(source, #source) ~= 0
  local start = host.contents(host.returned())
  local code = ffi.string(start, frame.length)
  if not rewritten then return nil, code end
  environment = environment or globals._G
  return hooks.compile(code, "=(load)", behind[environment] or environment, environment)
end

function globals.load(source, _, _, environment)
  source = text.argument(source, 1, "load")
  charge(100 + 4 * #source)
  return sandbox.compile_text(source, environment)
end
globals.loadstring = globals.load

local chunks, modules, provided = {}, {}, {}
local LOADING = {}

---@param path string From the scripts folder.
---@param code string From rewrite().
function sandbox.add_file(path, code)
  local chunk, problem = hooks.compile(code, "@" .. path, globals, globals._G)
  chunks[path] = chunk or error(problem, 0)
end

---@return any result What the file returns.
function sandbox.run_file(path)
  return (chunks[path]())
end

--- Makes a module that is found by the last part of its name, whatever comes before.
function sandbox.provide(name, module)
  provided[name] = frozen.view(module, name .. ".")
end

local function path_of(name)
  local stem = gsub(name, "%.", "/")
  for _, path in ipairs { "lib/" .. stem .. ".lua", "lib/" .. stem .. "/init.lua", match(stem .. ".lua", "^lib/.*") } do
    if chunks[path] then return path end
  end
end

local function finish_loading(path, ok, result)
  if not ok then
    modules[path] = nil
    error(result, 0)
  end
  modules[path] = result == nil or result
  return modules[path]
end

local function require_module(name)
  name = text.argument(name, 1, "require")
  charge(10 + #name)
  local path = path_of(name)
  if not path then
    local last_part = string.reverse(match(string.reverse(name), "^[^./]*"))
    return provided[last_part] or (behind[globals[name]] and globals[name])
      or error("module '" .. name .. "' not found: there is no lib/" .. gsub(name, "%.", "/") .. ".lua")
  end
  if rawequal(modules[path], LOADING) then error("module '" .. name .. "' requires itself, perhaps through others") end
  if modules[path] ~= nil then return modules[path] end
  if not frozen.loading then error("module '" .. name .. "' is not loaded; require it at the top of the file") end
  modules[path] = LOADING
  return finish_loading(path, xpcall(chunks[path], require("handlers").blame, name))
end
globals.require = require_module

--- For a module that some function will ask for when it is too late to load it.
function sandbox.preload(name)
  if path_of(name) then require_module(name) end
end

setmetatable(hooks.math, { __index = function(_, name) return globals.math[name] end })

--- Ends loading. The globals and libraries are then as they will stay.
function sandbox.freeze()
  frozen.loading = false
  for name, value in pairs(behind[globals.math] or {}) do hooks.math[name] = value end
  -- A script's own `ipairs` might keep what it is given.
  if not rawequal(globals.ipairs, ipairs) then hooks.borrowers = {} end
end

--- What scripts can find once they have loaded: DefinedNames in script_facts.hpp, and the paths that were required.
---@return table<string, string[]|boolean>
function sandbox.list_names()
  local names = { globals = {}, libraries = {}, modules = {}, written = frozen.written }
  for name, value in pairs(globals) do
    if type(name) == "string" then
      table.insert(names.globals, name)
      if behind[value] then table.insert(names.libraries, name) end
      for field in pairs(behind[value] or {}) do
        if type(field) == "string" then table.insert(names.globals, name .. "." .. field) end
      end
    end
  end
  for path in pairs(modules) do table.insert(names.modules, path) end
  return names
end

sandbox.globals = globals

return sandbox
