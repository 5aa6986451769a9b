-- The program's connections by number, and the objects that hear about them.
local natives = require "swarm.natives"

local sockets = {}

--- A connection of packets, or one of HTTP.
---@class swarm.Socket
---@field private_id integer?
---@field private_link swarm.Link
---@field private_events table<string, function> Of `opened`, `received`, `answered` and `ended`.

---@type table<integer, swarm.Socket>
sockets.by_id = {}
local last_id = 0

---@param socket swarm.Socket
---@param url table
---@param options table
function sockets.open(socket, url, options)
  natives.open(last_id + 1, url.url, options)
  last_id = last_id + 1
  socket.private_id, sockets.by_id[last_id] = last_id, socket
  socket.private_link.sockets[socket] = true
end

--- It hears nothing more. Closing twice does no harm.
---@param socket swarm.Socket
function sockets.close(socket)
  local id = socket.private_id
  if not id then return end
  natives.close(id)
  socket.private_id, sockets.by_id[id] = nil, nil
  socket.private_link.sockets[socket] = nil
end

--- Gives up on one that has not opened in time.
---@param socket swarm.Socket
---@return string kind
---@return string detail
function sockets.stop_opening(socket)
  local was_reached = socket.private_id and natives.has_reached_server(socket.private_id)
  sockets.close(socket)
  if was_reached then return "handshake_timeout", "the server accepted TCP, but its handshake timed out" end
  return "cannot_connect", "Connection timed out"
end

return sockets
