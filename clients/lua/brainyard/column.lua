-- The game's lists, and the copies of them that wait for a tick.
local arrays = require("brainyard.arrays")
local encode = require("brainyard.encode")
local fields = require("brainyard.fields")
local views = require("brainyard.views")

local COLUMN = fields.column

---A copy of a column as it goes on the wire. All items have one size, so rows are easy to drop.
---@class brainyard.Packed
---@field list integer The field of Column that takes the data.
---@field size integer
---@field data string
---@field key? string
---@field width? integer
---@field xyz? boolean
---@field texts? string The dictionary, as fields.
---@field unset? string A byte for each row.

---Names one of the game's lists, which has a row for each id of a bulk call. That call copies what the list
---then holds, so one column serves every frame.
---@class brainyard.Column
---@field package pack fun(): brainyard.Packed
local Column = {}
Column.__index = Column

local column = {}

---@param pack fun(): brainyard.Packed
---@return brainyard.Column
local function new(pack)
  return setmetatable({ pack = pack }, Column)
end

---@param given boolean[]|brainyard.View
---@return string
local function pack_flags(given)
  local flags = arrays.checked(given, "its flags")
  return arrays.pack_bytes(#flags, function(row)
    return flags[row] == true and 1 or flags[row] == false and 0 or error(("its flag %d is no boolean"):format(row), 0)
  end)
end

---@param numbers number[]|brainyard.View
---@return brainyard.Column
function column.numbers(numbers)
  return new(function()
    local floats = views.bytes(numbers, "float")
    local data, size = floats or views.bytes(numbers, "double"), floats and 4 or 8
    if not data then
      data, size = arrays.pack_numbers(arrays.checked(numbers, "its numbers"))
    end
    return { list = size == 4 and COLUMN.floats or COLUMN.numbers, size = size, data = data }
  end)
end

---@param width integer
---@param coordinates number[]
---@param xyz boolean
---@return brainyard.Column
local function points(width, coordinates, xyz)
  return new(function()
    if width ~= 2 and width ~= 3 then
      error(("its width is %s, not 2 or 3"):format(tostring(width)), 0)
    end
    local packed = column.numbers(coordinates).pack()
    packed.width, packed.xyz = width, xyz
    return packed
  end)
end

---Each row is a list of 2 or 3 numbers.
---@param width integer
---@param coordinates number[] Laid out as x, y, z, x, y, z...
---@return brainyard.Column
function column.points(width, coordinates)
  return points(width, coordinates, false)
end

---As `points`, with each row as the map {x, y} or {x, y, z}.
---@param width integer
---@param coordinates number[]
---@return brainyard.Column
function column.point_maps(width, coordinates)
  return points(width, coordinates, true)
end

---For the client's own use.
---@param ids brainyard.Id[]|brainyard.View
---@param what string Names them in an error.
---@return string
function column.pack_ids(ids, what)
  return views.bytes(ids, "uint64_t") or arrays.pack_ids(arrays.checked(ids, what))
end

---@param ids brainyard.Id[]|brainyard.View
---@return brainyard.Column
function column.ids(ids)
  return new(function()
    return { list = COLUMN.fixed_ids, size = 8, data = column.pack_ids(ids, "its ids") }
  end)
end

---@param flags boolean[]
---@return brainyard.Column
function column.bools(flags)
  return new(function() return { list = COLUMN.booleans, size = 1, data = pack_flags(flags) } end)
end

---Each row is `dictionary[given[row]]`.
---@param dictionary string[]
---@param given integer[]|brainyard.View The indexes.
---@return brainyard.Column
function column.texts(dictionary, given)
  return new(function()
    local indexes, rows = views.open(given)
    local shift = indexes and -1 or 0
    if not indexes then
      indexes, rows = arrays.checked(given, "its indexes"), #given
    end
    local texts, size = {}, #encode.varint(math.max(#arrays.checked(dictionary, "its dictionary") - 1, 0))
    for index = 1, #dictionary do
      texts[index] = encode.bytes(COLUMN.texts, encode.checked_text(dictionary[index], "a text"))
    end
    local function from_zero(row)
      local index = indexes[row + shift]
      if not texts[index] then
        error(("it has the index %s, but %d texts"):format(tostring(index), #texts), 0)
      end
      return index - 1
    end
    local function padded_varints(at)
      local place = (at - 1) % size
      local digit = math.floor(from_zero((at - 1 - place) / size + 1) / 128 ^ place) % 128
      return place < size - 1 and digit + 128 or digit
    end
    local data = arrays.pack_bytes(size * rows, size > 1 and padded_varints or from_zero)
    return { list = COLUMN.text_indexes, size = size, data = data, texts = table.concat(texts) }
  end)
end

---This column, with null in the rows whose flag is true.
---@param flags boolean[]
---@return brainyard.Column
function Column:unset(flags)
  return new(function()
    local packed = self.pack()
    packed.unset = pack_flags(flags)
    return packed
  end)
end

---@param given brainyard.Column
---@param rows integer
---@return brainyard.Packed
local function pack_rows(given, rows)
  local packed = getmetatable(given) == Column and given.pack() or error("it was not made by brainyard.column", 0)
  local items, wanted = #packed.data / packed.size, rows * (packed.width or 1)
  if items ~= wanted then
    error(("it has %d items, but %d ids need %d"):format(items, rows, wanted), 0)
  elseif packed.unset and #packed.unset ~= rows then
    error(("it has %d unset flags for %d ids"):format(#packed.unset, rows), 0)
  end
  return packed
end

---For the client's own use.
---@param key string
---@param given brainyard.Column
---@param rows integer
---@return brainyard.Packed
function column.pack(key, given, rows)
  local is_fine, packed = pcall(pack_rows, given, rows)
  if not is_fine then
    error(("the column '%s' is refused: %s"):format(key, packed), 0)
  end
  packed.key = key
  return packed
end

return column
