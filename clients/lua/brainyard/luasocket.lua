-- The transport for LuaSocket. The socket is served only inside the world's calls.
local socket = require("socket")
local Lookup = require("brainyard.lookup")

local PATIENCE_WITH_ONE_ADDRESS = 2 -- One that does not answer must leave time for the name's others.
local MOST_IN_ONE_READ = 2 ^ 13 -- LuaSocket builds a longer string from several, which leaves garbage.
local NOT_YET = { timeout = true, wantread = true, wantwrite = true }

---@class brainyard.SocketLink: brainyard.Link
---@field [string] any
local Link = {}
Link.__index = Link

---Each stage gives the next, or nothing while it waits, or nil and why the link has ended.
---@type table<string, fun(link: brainyard.SocketLink): string?, string?>
local STAGES = {}

function STAGES.looking_up(link)
  link.addresses = link.lookup:poll()
  if link.addresses and not link.addresses[1] then
    return nil, ("cannot look up '%s'"):format(link.host)
  end
  return link.addresses and "dialling"
end

function STAGES.dialling(link)
  local address = table.remove(link.addresses, 1)
  if not address then
    return nil, "cannot connect: " .. link.refusal
  end
  link:close()
  link.socket, link.refusal = (address:find(":") and socket.tcp6 or socket.tcp4 or socket.tcp)()
  if not link.socket then
    return "dialling"
  end
  link.socket:settimeout(0)
  link.socket:setoption("tcp-nodelay", true)
  link.due = socket.gettime() + PATIENCE_WITH_ONE_ADDRESS
  link.refusal = select(2, link.socket:connect(address, link.port))
  return (link.refusal == nil or link.refusal == "timeout") and "connecting" or "dialling"
end

function STAGES.connecting(link)
  if link.socket:getpeername() then
    return link.context and "wrapping" or "open"
  end
  link.refusal = link.socket:getoption("error") or link.addresses[1] and socket.gettime() > link.due and "timeout"
  return link.refusal and "dialling" or nil
end

function STAGES.wrapping(link)
  local wrapped, cause = require("brainyard.luasec").wrap(link.socket, link.context)
  if not wrapped then
    return nil, "TLS: " .. cause
  end
  link.socket = wrapped
  wrapped:settimeout(0)
  if not Lookup.is_address(link.name) then
    wrapped:sni(link.name)
  end
  return "shaking_hands"
end

function STAGES.shaking_hands(link)
  local done, cause = link.socket:dohandshake()
  if not done then
    link.is_final = cause == "certificate verify failed"
    return nil, not NOT_YET[cause] and "TLS: " .. tostring(cause) or nil
  end
  link.is_final = not require("brainyard.luasec").is_for(link.socket, link.name, Lookup.is_address(link.name))
  if link.is_final then
    return nil, ("the server's certificate is not for '%s'"):format(link.name)
  end
  return "open"
end

---@private
---@return boolean is_open
function Link:advance()
  while self.stage ~= "open" and not self.cause do
    local stage
    stage, self.cause = STAGES[self.stage](self)
    if not stage then
      return false
    end
    self.stage = stage
  end
  return self.stage == "open"
end

---@private
function Link:flush()
  while self.unsent[1] do
    local last, cause, partly = self.socket:send(self.unsent[1], self.offset + 1)
    self.written, self.offset = self.written + (last or partly or 0) - self.offset, last and 0 or partly or 0
    if not last then
      -- After a fault, the server's last words may still be there to read.
      self.unsent = NOT_YET[cause] and self.unsent or {}
      return
    end
    table.remove(self.unsent, 1)
  end
end

---@param bytes string
function Link:send(bytes)
  self.unsent[#self.unsent + 1] = bytes
  if self.stage == "open" then
    self:flush()
  end
end

---@return string?, string?, boolean?
function Link:receive()
  local bytes = ""
  if self:advance() and not self.cause then
    self:flush()
    local whole, cause, partial = self.socket:receive(MOST_IN_ONE_READ)
    bytes = whole or partial or ""
    if not whole and not NOT_YET[cause] then
      self.cause = cause == "closed" and "the server closed the connection" or tostring(cause)
    end
  end
  if bytes == "" and self.cause then
    return nil, self.cause, self.is_final
  end
  return bytes
end

---@param seconds number
function Link:wait(seconds)
  local watched = { self.socket or self.lookup.udp }
  local is_writing = self.stage == "connecting" or (self.stage == "open" and self.unsent[1])
  -- select refuses a descriptor above 1023.
  if not (watched[1] and pcall(socket.select, watched, is_writing and watched or nil, seconds)) then
    socket.sleep(math.min(seconds, 0.001))
  end
end

function Link:close()
  self.lookup:close()
  if self.socket then
    self.socket:close()
  end
end

---@type brainyard.Transport
return {
  connector = function(tls)
    local context = tls and require("brainyard.luasec").context(tls)
    return function(host, port, certified_host)
      local name = tls and tls.server_name or certified_host or host
      local link = { host = host, port = port, context = context, name = name }
      link.stage, link.lookup, link.unsent, link.offset, link.written = "looking_up", Lookup.start(host), {}, 0, 0
      setmetatable(link, Link):advance()
      return link
    end
  end,
  now = socket.gettime,
  sleep = socket.sleep,
}
