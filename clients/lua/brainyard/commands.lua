-- A reply's commands as tables, and the two ways in which handlers get them.
local arrays = require("brainyard.arrays")
local encode = require("brainyard.encode")
local integers = require("brainyard.integers")
local views = require("brainyard.views")

local NULL, AXES = encode.null, { "x", "y", "z" }

---@class brainyard.Argument
---@field key? string
---@field kind "numbers"|"ids"|"values"
---@field width integer
---@field xyz? boolean
---@field items? any[] With brainyard.null for null.
---@field span? brainyard.Span Has the items until they are all needed. A batch takes only its own.
---@field size? 4|8 Of an item in the span.
---@field count? integer Of items.

---Commands with one action and the same argument names. With no action, cancellations.
---@class brainyard.CommandTable
---@field action? string
---@field agents brainyard.Argument
---@field ids brainyard.Integer[] Empty if they are not awaited.
---@field arguments brainyard.Argument[]
---@field taken integer The rows that are in runs.

---Rows of a table that are next in the reply's order.
---@class brainyard.Run
---@field rows brainyard.CommandTable
---@field first integer
---@field last integer

local commands = {}

---@param number number
---@return number|brainyard.Big
local function from_double(number)
  if number == 2 ^ 53 or number == -2 ^ 53 then
    return integers.join(number < 0, 0x200000, 0)
  end
  return 1 / number ~= -math.huge and integers.whole(number) or number
end

---@param argument brainyard.Argument
---@param before integer
---@param count integer
---@return any[]
local function unpack_items(argument, before, count)
  local bytes, size = argument.span.bytes, argument.size
  local first = argument.span.first + before * size
  if argument.kind == "ids" then
    return arrays.unpack_ids(bytes, first, first + count * size - 1)
  end
  return arrays.unpack_numbers(size, bytes, first, first + count * size - 1)
end

---@param argument brainyard.Argument
---@return any[]
local function items_of(argument)
  argument.items = argument.items or unpack_items(argument, 0, argument.count)
  return argument.items
end

---@param argument? brainyard.Argument
---@param row integer
---@return brainyard.Value
local function value_of(argument, row)
  if not argument then
    return NULL
  end
  local items = items_of(argument)
  if argument.kind ~= "numbers" then
    return items[row]
  elseif argument.width == 0 then
    return from_double(items[row])
  end
  local point = {}
  for axis = 1, argument.width do
    point[argument.xyz and AXES[axis] or axis] = from_double(items[(row - 1) * argument.width + axis])
  end
  return point
end
commands.value = value_of

---@param rows brainyard.CommandTable
---@param row integer
---@return brainyard.Command
function commands.one(rows, row)
  local args = rows.action and {}
  for index = 1, args and #rows.arguments or 0 do
    local value = value_of(rows.arguments[index], row)
    if value ~= NULL then
      args[rows.arguments[index].key] = value
    end
  end
  return { agent = items_of(rows.agents)[row], action = rows.action, args = args, id = rows.ids[row] }
end

---Commands of one action that stand together in a reply. Row n is a command for `agents[n]`. The methods give an
---argument of every row, with 0, "" or false where that is absent or of another kind. Only `values` makes a table
---for each row. Do not change the lists.
---@class brainyard.Batch
---@field action string
---@field count integer
---@field agents brainyard.Integer[]
---@field command_ids? brainyard.Integer[] If the brains await results.
---@field private rows brainyard.CommandTable
---@field private before integer
local Batch = {}

---@param items any[]
---@param before integer
---@param count integer
---@return any[]
local function slice(items, before, count)
  if count == #items then
    return items
  end
  local part = arrays.new(count)
  for index = 1, count do
    part[index] = items[before + index]
  end
  return part
end

---@param argument brainyard.Argument
---@param before integer
---@param count integer
---@return any[]
local function some_items(argument, before, count)
  return argument.items and slice(argument.items, before, count) or unpack_items(argument, before, count)
end

---Makes the list of agents only for a handler that reads it.
function Batch.__index(batch, key)
  if key == "agents" then
    batch.agents = some_items(batch.rows.agents, batch.before, batch.count)
    return batch.agents
  end
  return Batch[key]
end

---@param rows brainyard.CommandTable
---@param first integer
---@param last integer
---@return brainyard.Batch
function commands.batch(rows, first, last)
  local before, count = first - 1, last - first + 1
  local batch = { action = rows.action, count = count, rows = rows, before = before }
  batch.command_ids = rows.ids[1] and slice(rows.ids, before, count)
  return setmetatable(batch, Batch)
end

---@private
---@param key string
---@return brainyard.Argument?
function Batch:find(key)
  for _, argument in ipairs(self.rows.arguments) do
    if argument.key == key then
      return argument
    end
  end
end

---Gives the argument's own items if they are of this kind and width, and otherwise converts them one by one.
---@private
---@param key string
---@param kind? string
---@param width integer
---@param convert fun(argument: brainyard.Argument?, row: integer, axis: integer): any
---@return any[]
function Batch:read(key, kind, width, convert)
  local argument, stride, count = self:find(key), math.max(width, 1), self.count
  if argument and argument.kind == kind and argument.width == width then
    return some_items(argument, self.before * stride, count * stride)
  end
  local items = arrays.new(count * stride)
  for index = 0, count * stride - 1 do
    items[index + 1] = convert(argument, self.before + math.floor(index / stride) + 1, index % stride + 1)
  end
  return items
end

---@param value any
---@return number
local function to_number(value)
  if getmetatable(value) == integers.Big then
    return (value.high * 2 ^ 32 + value.low) * (value.negative and -1 or 1)
  end
  return type(value) == "number" and value or 0
end

---@param key string
---@return number[]
function Batch:numbers(key)
  return self:read(key, "numbers", 0, function(argument, row) return to_number(value_of(argument, row)) end)
end

---A list of numbers, or a map of x, y and z, as `width` numbers for each row.
---@param key string
---@param width integer
---@return number[]
function Batch:points(key, width)
  return self:read(key, "numbers", width, function(argument, row, axis)
    if argument and argument.kind == "numbers" then
      return axis <= argument.width and items_of(argument)[(row - 1) * argument.width + axis] or 0
    end
    local point = value_of(argument, row)
    return type(point) == "table" and to_number(point[axis] or point[AXES[axis]]) or 0
  end)
end

---@param key string
---@return brainyard.Integer[]
function Batch:ids(key)
  return self:read(key, "ids", 0, function(argument, row)
    local id = value_of(argument, row)
    if type(id) == "number" then
      return id > 0 and integers.whole(id) or 0
    end
    return getmetatable(id) == integers.Big and not id.negative and id or 0
  end)
end

---@param key string
---@return string[]
function Batch:texts(key)
  return self:read(key, nil, 0, function(argument, row)
    local text = value_of(argument, row)
    return type(text) == "string" and text or ""
  end)
end

---@param key string
---@return boolean[]
function Batch:bools(key)
  return self:read(key, nil, 0, function(argument, row) return value_of(argument, row) == true end)
end

---@param key string
---@return brainyard.Value[] values With brainyard.null where it is absent.
function Batch:values(key)
  return self:read(key, "values", 0, value_of)
end

---As `agents`, or with a key as `ids`, but in a new FFI array of uint64_t.
---@param key? string
---@return ffi.cdata*
function Batch:ffi_ids(key)
  local argument = not key and self.rows.agents or self:find(key)
  if argument and argument.span and argument.kind == "ids" then
    return views.copy("uint64_t", self.count, argument.span, self.before)
  end
  local bytes = arrays.pack_ids(key and self:ids(key) or self.agents)
  return views.copy("uint64_t", self.count, { bytes = bytes, first = 1 }, 0)
end

---As `numbers`, or with a width as `points`, but in a new FFI array of floats or doubles.
---@param key string
---@param width? integer
---@return ffi.cdata*
function Batch:ffi_numbers(key, width)
  local argument, stride = self:find(key), width or 1
  if argument and argument.kind == "numbers" and argument.width == (width or 0) then
    local item = argument.size == 4 and "float" or "double"
    return views.copy(item, self.count * stride, argument.span, self.before * stride)
  end
  local bytes, size = arrays.pack_numbers(width and self:points(key, width) or self:numbers(key))
  return views.copy(size == 4 and "float" or "double", self.count * stride, { bytes = bytes, first = 1 }, 0)
end

return commands
