-- The transport for a skynet service. A forked coroutine does all the waiting, so `tick` and `poll` never yield.
local skynet = require("skynet")
local dns = require("skynet.dns")
local socket = require("skynet.socket")
local socketdriver = require("skynet.socketdriver")

---@class brainyard.SkynetLink: brainyard.Link
---@field [string] any
local Link = {}
Link.__index = Link

---@param seconds number
---@return integer
local function centiseconds(seconds)
  return math.max(1, math.ceil(seconds * 100))
end

---socket.open would look a name up on the socket thread, and stall every connection of the process.
---@param host string
---@return string
local function resolve(host)
  if host:find(":") then
    return host
  end
  local is_fine, address = pcall(dns.resolve, host)
  return is_fine and address or assert(dns.resolve(host, true))
end

---Returns only by an error.
---@param host string
---@param port integer
function Link:read_all(host, port)
  self.id = assert(socket.open(resolve(host), port))
  assert(not self.closed)
  socketdriver.nodelay(self.id)
  socket.write(self.id, table.concat(self.unsent))
  self.unsent = nil
  while true do
    local chunk = socket.read(self.id) or error("the server closed the connection", 0)
    self.chunks[#self.chunks + 1] = chunk
    skynet.wakeup(self)
  end
end

---@param host string
---@param port integer
function Link:run(host, port)
  self.cause = tostring(select(2, pcall(self.read_all, self, host, port)))
  skynet.wakeup(self)
  if self.id then
    socket.close(self.id)
  end
end

---@param bytes string
function Link:send(bytes)
  if self.unsent then
    self.unsent[#self.unsent + 1] = bytes
  elseif not self.cause then
    socket.write(self.id, bytes)
  end
end

---@return string?, string?
function Link:receive()
  if not self.chunks[1] then
    return not self.cause and "" or nil, self.cause
  end
  local bytes = table.concat(self.chunks)
  self.chunks = {}
  return bytes
end

---@param seconds number
function Link:wait(seconds)
  if not self.chunks[1] and not self.cause then
    skynet.sleep(centiseconds(seconds), self)
  end
end

function Link:close()
  self.closed = true
  -- Unlike socket.close, this neither yields nor waits for a stalled server to take what is unsent.
  if self.id and not self.cause then
    socket.shutdown(self.id)
  end
end

---@type brainyard.Transport
return {
  connector = function(tls)
    if tls then
      error("skynet's TLS checks no certificates: connect through a local TLS proxy instead", 0)
    end
    return function(host, port)
      local link = setmetatable({ unsent = {}, chunks = {} }, Link)
      skynet.fork(link.run, link, host, port)
      return link
    end
  end,
  now = function()
    return skynet.now() / 100
  end,
  sleep = function(seconds)
    skynet.sleep(centiseconds(seconds))
  end,
}
