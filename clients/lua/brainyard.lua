-- The Lua client of brainyard, for Lua 5.1 to 5.5 and LuaJIT.
local Notes = require("brainyard.notes")
local World = require("brainyard.world")
local column = require("brainyard.column")
local encode = require("brainyard.encode")
local integers = require("brainyard.integers")
local views = require("brainyard.views")

---The files are PEM.
---@class brainyard.Tls
---@field ca_file? string By default, the system's authorities.
---@field server_name? string By default, the host of the address that you gave.
---@field cert_file? string For a server that asks for the client's certificate.
---@field key_file? string

---@class brainyard.Options
---@field addresses? string|string[] By default $BRAINYARD_ADDRESS, or else 127.0.0.1:7400.
---@field resume? boolean
---@field seed? brainyard.Id
---@field token? string
---@field tls? boolean|brainyard.Tls
---@field timeout? number
---@field max_in_flight? integer
---@field buffer_bytes? integer
---@field max_events? integer
---@field transport? brainyard.Transport By default brainyard.skynet inside skynet, or else brainyard.luasocket.

local OPTION_TYPES = {
  addresses = "string or table",
  resume = "boolean",
  seed = "number, string or table",
  token = "string",
  tls = "boolean or table",
  timeout = "number",
  max_in_flight = "number",
  buffer_bytes = "number",
  max_events = "number",
  transport = "table",
}
local TLS_TYPES = { ca_file = "string", server_name = "string", cert_file = "string", key_file = "string" }

local brainyard = {
  ---Stands for null where nil cannot: inside a list, or among a spawn's vars.
  null = encode.null,
  ---Makes the columns of the bulk calls.
  column = column,
  ---Stands for an FFI array wherever a bulk call takes a list.
  view = views.new,
}

---@param given? string|string[]
---@return string[]
local function addresses_of(given)
  local text = type(given) == "table" and table.concat(given, ",") or given or os.getenv("BRAINYARD_ADDRESS") or ""
  local addresses = {}
  for address in text:gmatch("[^,%s]+") do
    addresses[#addresses + 1] = address
  end
  return addresses[1] and addresses or { "127.0.0.1:7400" }
end

---Starts to connect, and waits for nothing.
---@param name string
---@param given? brainyard.Options
---@return brainyard.World
function brainyard.world(name, given)
  if encode.checked_text(name, "a world's name") == "" or #name > 256 then
    error("a world's name takes 1 to 256 bytes", 0)
  end
  local options = { seed = 0, timeout = 10, max_in_flight = 4, buffer_bytes = 64 * 2 ^ 20, max_events = 100000 }
  Notes.check_options(given or {}, OPTION_TYPES)
  for option, value in pairs(given or {}) do
    options[option] = value
  end
  if options.timeout <= 0 or options.max_in_flight < 1 then
    error("timeout and max_in_flight must be above 0", 0)
  end
  options.addresses, options.seed = addresses_of(options.addresses), integers.id(options.seed)
  options.tls = options.tls == true and {} or options.tls or nil
  Notes.check_options(options.tls or {}, TLS_TYPES)
  options.transport = options.transport
    or require(package.loaded.skynet and "brainyard.skynet" or "brainyard.luasocket")
  return World.new(name, options)
end

---An exact integer from -2^63 to 2^64 - 1: a number if this Lua's can hold it, and otherwise an object.
---@param text string In decimal.
---@return brainyard.Integer
function brainyard.integer(text)
  return integers.parse(text) or error(("'%s' is not an integer from -2^63 to 2^64 - 1"):format(text), 2)
end

---Marks a table as a map. One that is empty, or has just the keys 1 to n, would otherwise go as a list.
---@param entries table
---@return table entries
function brainyard.map(entries)
  return setmetatable(entries, encode.Map)
end

return brainyard
