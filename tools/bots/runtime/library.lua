-- The module `swarm` that adapters require.
local codecs = require "swarm.codecs"
local faults = require "swarm.faults"
local ffi = require "ffi"
local natives = require "swarm.natives"
local packets = require "swarm.packets"
local settings = require "swarm.settings"

local swarm = { now = natives.now, target = settings.target, vars = settings.vars or {} }
for name, member in pairs(codecs) do swarm[name] = member end

-- The codecs of whole messages also show the console what a watched bot's packets hold.

local function noted(value, ...)
  if packets.watches then packets.note_decoded(value) end
  return value, ...
end

function swarm.from_json(text) return noted(codecs.from_json(text)) end
function swarm.from_msgpack(bytes, position) return noted(codecs.from_msgpack(bytes, position)) end

function swarm.to_json(value)
  if packets.watches then packets.note_encoded(value) end
  return codecs.to_json(value)
end

function swarm.to_msgpack(...)
  if packets.watches then packets.note_encoded(...) end
  return codecs.to_msgpack(...)
end

local Schema = {}
Schema.__index = Schema

local function native_of(schema)
  if getmetatable(schema) ~= Schema then error("call a schema's methods with a colon, as in proto:encode(...)", 0) end
  return schema.private_native
end

function Schema:encode(name, message)
  if packets.watches then packets.note_encoded { [tostring(name)] = message or codecs.map() } end
  return native_of(self):encode(name, message)
end

function Schema:decode(name, bytes)
  local message = native_of(self):decode(name, bytes)
  if packets.watches then packets.note_decoded { [name] = message } end
  return message
end

function Schema:enum(name) return native_of(self):enum(name) end

---@param paths string|string[]
---@param what string
---@return string[] paths Those that are relative start from the adapter's folder.
local function beside_adapter(paths, what)
  local whole = {}
  for index, path in ipairs(type(paths) == "table" and paths or { paths }) do
    faults.expect(path, "string", what)
    path = path:gsub("\\", "/")
    whole[index] = path:sub(1, 1) == "/" and path or settings.folder .. path
  end
  return whole
end

function swarm.protobuf(files, folders)
  files, folders = beside_adapter(files, "a .proto file"), beside_adapter(folders, "a folder")
  if #files == 0 then error("swarm.protobuf needs a .proto file", 0) end
  for _, file in ipairs(files) do folders[#folders + 1] = file:match("^.*/") end
  folders[#folders + 1] = settings.folder
  return setmetatable({ private_native = codecs.protobuf(files, folders) }, Schema)
end

function swarm.int64(integer)
  integer = codecs.integer(integer)
  local is_negative = tostring(integer):sub(1, 1) == "-"
  local bytes = codecs.pack(is_negative and "<j" or "<J", integer)
  return ffi.cast(is_negative and "const int64_t *" or "const uint64_t *", bytes)[0]
end

function swarm.count(name, amount)
  faults.expect(name, "string", "a counter's name")
  amount = amount or 1
  if type(amount) ~= "number" or math.abs(amount) > 2 ^ 53 or amount ~= amount then
    error("a counter's amount must be a number within 2^53", 0)
  end
  natives.count(name, amount)
end

return swarm
