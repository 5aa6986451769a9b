-- What sets the kinds of connection apart: their options, and how they open.
local codecs = require "swarm.codecs"
local faults = require "swarm.faults"

local transports = {}

local FOR_ALL = { name = "string", framing = "table", connect = "function", receive = "function", close = "function" }

local function with_usual(fields)
  for name, kind in pairs(FOR_ALL) do fields[name] = kind end
  return fields
end

local OPTIONS = {
  tcp = with_usual {},
  tls = with_usual { server_name = "string" },
  ws = with_usual { limit = "number", query = "table", headers = "table", text = "boolean" },
  udp = with_usual {},
  kcp = with_usual { limit = "number", conv = "number", mtu = "number" },
  enet = with_usual {
    limit = "number", channels = "number", data = "number", checksum = "boolean", compress = "boolean",
  },
}
-- So that one adapter serves a target with and without TLS.
OPTIONS.tcp.server_name, OPTIONS.ws.server_name, OPTIONS.wss = "string", "string", OPTIONS.ws

---@param scheme string
function transports.is_stream(scheme) return scheme == "tcp" or scheme == "tls" end

---@param scheme string
function transports.has_handshake(scheme) return scheme ~= "udp" and scheme ~= "kcp" end

--- Checks the adapter's options, and gives those that the program needs.
---@param scheme string
---@param options table
---@return table
function transports.native_options(scheme, options)
  if not OPTIONS[scheme] then error(("%s is for bot:http, and not for a connection"):format(scheme), 0) end
  faults.check_fields(options, ("a %s connection"):format(scheme), OPTIONS[scheme])
  local conv = options.conv or scheme == "kcp" and codecs.unpack("I4", codecs.random_bytes(4)) or 0
  return {
    server_name = options.server_name, checksum = options.checksum, compress = options.compress,
    limit = faults.whole(options.limit or 2 ^ 20, 1, 2 ^ 30, "'limit'"),
    conv = faults.whole(conv, 0, 2 ^ 32 - 1, "'conv'"),
    mtu = faults.whole(options.mtu or 1400, 50, 65000, "'mtu'"),
    channels = faults.whole(options.channels or 1, 1, 255, "'channels'"),
    data = faults.whole(options.data or 0, 0, 2 ^ 32 - 1, "'data'"),
  }
end

return transports
