-- Values as text, with every digit of an integer and never an address.
local budget = require "budget"
local ids = require "ids"

local type, tostring, rawget, error, select, concat = type, tostring, rawget, error, select, table.concat
local metatable_of, charge_bytes = debug.getmetatable, budget.charge_bytes
local in_full, digits_of = ids.in_full, ids.digits_of

local text = {}

---@return string
local function of(value)
  local kind = type(value)
  if kind == "string" then return value end
  if kind == "number" then return (tostring(in_full(value))) end
  if kind == "nil" or kind == "boolean" then return (tostring(value)) end
  local metatable = kind == "table" and metatable_of(value)
  local own = metatable and rawget(metatable, "__tostring")
  if not own then return digits_of[value] or kind end
  local result = own(value)
  if type(result) ~= "string" then error("'__tostring' must return a string") end
  return result
end
text.of = of

--- An argument of a library function, which may be a number or an id.
---@param position integer
---@param name string The function's.
---@return string
function text.argument(value, position, name)
  local kind = type(value)
  if kind == "string" then return value end
  if kind == "number" or digits_of[value] then return of(value) end
  error("bad argument #" .. position .. " to '" .. name .. "' (string expected, got " .. kind .. ")")
end

--- table.concat, for parts that have been paid for.
---@param parts string[]
---@param separator string
---@return string
function text.join(parts, separator)
  local bytes = #separator * #parts
  for i = 1, #parts do bytes = bytes + #parts[i] end
  budget.make_room(bytes)
  return (concat(parts, separator))
end

--- What `print` would write.
---@return string
function text.line(...)
  local parts = { ... }
  for i = 1, select("#", ...) do
    parts[i] = of(parts[i])
    charge_bytes(#parts[i] + 64)
  end
  return text.join(parts, " ") -- The log would show a tab as an escape.
end

return text
