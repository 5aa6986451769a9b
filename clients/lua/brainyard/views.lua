-- LuaJIT's FFI arrays in bulk calls and batches. They are copied whole, and their ids need no objects.
local has_ffi, ffi = pcall(require, "ffi")

---The first items of an FFI array.
---@class brainyard.View
---@field package array ffi.cdata*
---@field package count integer
---@field package item string Its C type.
local View = {}

local views = {}

local ARRAY_TYPES = setmetatable({}, { __index = function(types, item)
  types[item] = ffi.typeof(item .. "[?]")
  return types[item]
end })

local function require_ffi()
  if not (jit and has_ffi and ffi.abi("le")) then
    error("FFI arrays need LuaJIT on a little-endian processor", 0)
  end
end

---Stands for an FFI array wherever a bulk call takes a list.
---@param array ffi.cdata* Of numbers or booleans. Not a pointer, whose length is unknown.
---@param count? integer How many of its items are in use; by default, all.
---@return brainyard.View
function views.new(array, count)
  require_ffi()
  local item = type(array) == "cdata" and tostring(ffi.typeof(array)):match("^ctype<([%w_ ]+) %[[%d?]+%]>$")
  if not item or item:find("struct") or item:find("union") then
    error("a view needs a flat FFI array of numbers or booleans, not " .. tostring(array), 0)
  end
  local length = ffi.sizeof(array) / ffi.sizeof(item)
  count = count or length
  if type(count) ~= "number" or count % 1 ~= 0 or count < 0 or count > length then
    error(("a view's count must be from 0 to its array's length, %d, not %s"):format(length, tostring(count)), 0)
  end
  return setmetatable({ array = array, count = count, item = item }, View)
end

---@param given any
---@param item string
---@return string? bytes If it is a view of that C type.
function views.bytes(given, item)
  if getmetatable(given) == View and given.item == item then
    return ffi.string(given.array, given.count * ffi.sizeof(item))
  end
end

---@param given any
---@return ffi.cdata*? array, integer? count If it is a view.
function views.open(given)
  if getmetatable(given) == View then
    return given.array, given.count
  end
end

---@param given any
---@return any list Anything but a view stays as it is.
function views.to_list(given)
  if getmetatable(given) ~= View then
    return given
  end
  local array, list = given.array, require("table.new")(given.count, 0)
  for index = 1, given.count do
    local item = array[index - 1]
    list[index] = item ~= item and 0 / 0 or item
  end
  return list
end

---A new FFI array.
---@param item string
---@param count integer
---@param span brainyard.Span Its items come from here.
---@param before integer The span's items to pass over.
---@return ffi.cdata*
function views.copy(item, count, span, before)
  require_ffi()
  local array, size = ARRAY_TYPES[item](count), item == "float" and 4 or 8
  ffi.copy(array, ffi.cast("const char*", span.bytes) + (span.first - 1 + before * size), count * size)
  return array
end

return views
