-- Looks a name up without waiting, which LuaSocket cannot: in the hosts file, and then by DNS.
local socket = require("socket")

local A, AAAA = 1, 28
local PATIENCE, ROUNDS = 1, 2

---@class brainyard.Lookup
---@field [string] any
local Lookup = { hosts_file = "/etc/hosts", resolver_file = "/etc/resolv.conf", port = 53 }
Lookup.__index = Lookup

---@param host string
---@return boolean
function Lookup.is_address(host)
  return host:find("^%d+%.%d+%.%d+%.%d+$") ~= nil or host:find(":") ~= nil
end

---The words of each line, or nil if there is no such file.
---@param path string
---@return string[][]?
local function lines_of(path)
  local file, lines = io.open(path), {}
  if not file then
    return nil
  end
  for line in file:lines() do
    local words = {}
    for word in line:lower():match("^[^#;]*"):gmatch("%S+") do
      words[#words + 1] = word
    end
    lines[#lines + 1] = words
  end
  file:close()
  return lines
end

---@param host string
---@return string[]
local function from_hosts_file(host)
  local addresses = {}
  for _, words in ipairs(lines_of(Lookup.hosts_file) or {}) do
    for index = 2, #words do
      addresses[#addresses + 1] = words[index] == host and words[1] or nil
    end
  end
  return addresses
end

---@param host string
---@param settings string[][]
---@return string[] servers, string[] names
local function plan(host, settings)
  local servers, names, least_dots = {}, {}, 1
  for _, words in ipairs(settings) do
    if words[1] == "nameserver" then
      servers[#servers + 1] = words[2]
    elseif words[1] == "options" then
      least_dots = tonumber(table.concat(words, " "):match("ndots:(%d+)") or least_dots)
    elseif (words[1] == "search" or words[1] == "domain") and host:sub(-1) ~= "." then
      names = {}
      for index = 2, #words do
        names[index - 1] = host .. "." .. words[index]
      end
    end
  end
  table.insert(names, select(2, host:gsub("%.", "")) >= least_dots and 1 or #names + 1, host)
  return servers[1] and servers or { "127.0.0.1" }, names
end

---@param host string
---@return brainyard.Lookup
function Lookup.start(host)
  host = host:lower()
  local self = setmetatable({ questions = {}, tries = 0 }, Lookup)
  self.addresses = Lookup.is_address(host) and { host } or from_hosts_file(host)
  local settings = not self.addresses[1] and lines_of(Lookup.resolver_file)
  if settings then
    local names
    self.servers, names = plan(host, settings)
    for _, kind in ipairs({ A, AAAA }) do
      for _, name in ipairs(names) do
        local labels = name:gsub("%.*([^.]+)%.*", function(label) return string.char(math.min(#label, 63)) .. label end)
        self.questions[#self.questions + 1] = labels .. string.char(0, 0, kind, 0, 1)
      end
    end
  elseif not self.addresses[1] then
    -- Windows has neither file, so there this waits.
    for index, found in ipairs(socket.dns.getaddrinfo(host) or {}) do
      self.addresses[index] = found.addr
    end
  end
  return self
end

---@param packet string
---@param at integer Where its first answer starts.
---@return string[]
local function addresses_in(packet, at)
  local addresses = {}
  for _ = 1, packet:byte(7) * 256 + packet:byte(8) do
    while packet:byte(at) > 0 and packet:byte(at) < 192 do
      at = at + packet:byte(at) + 1
    end
    at = at + (packet:byte(at) == 0 and 1 or 2)
    local kind, size = packet:byte(at) * 256 + packet:byte(at + 1), packet:byte(at + 8) * 256 + packet:byte(at + 9)
    local form = kind == A and ("%d."):rep(4) or kind == AAAA and ("%02x%02x:"):rep(8)
    addresses[#addresses + 1] = form and form:format(packet:byte(at + 10, at + 9 + size)):sub(1, -2) or nil
    at = at + 10 + size
  end
  return addresses
end

---@private
function Lookup:ask()
  self:close()
  local server, clock = self.servers[self.tries % #self.servers + 1], math.floor(socket.gettime() * 1e6)
  self.id, self.due = string.char(clock % 256, clock % 251), socket.gettime() + PATIENCE
  self.tries, self.udp = self.tries + 1, socket.udp()
  if self.udp and self.udp:setpeername(server, Lookup.port) then
    self.udp:settimeout(0)
    self.udp:send(self.id .. "\1\0\0\1\0\0\0\0\0\0" .. self.questions[1])
  else
    self:close()
  end
end

---@return string[]? addresses Nil while it waits, and empty if there are none.
function Lookup:poll()
  while self.questions[1] and not self.addresses[1] do
    local packet, cause
    if self.udp then
      packet, cause = self.udp:receive()
    end
    local question = self.questions[1]
    if packet and packet:sub(1, 2) == self.id and packet:sub(13, 12 + #question) == question then
      local code = packet:byte(4) % 16
      local is_valid, addresses = pcall(addresses_in, packet, 13 + #question)
      -- 3 means that there is no such name. After any other fault, the next server is asked.
      if is_valid and (code == 0 or code == 3) then
        self.addresses, self.tries = addresses, (self.tries - 1) % #self.servers
        table.remove(self.questions, 1)
      end
      self:close()
    elseif (packet or cause == "timeout") and socket.gettime() < self.due then
      return nil
    elseif self.tries < ROUNDS * #self.servers then
      self:ask()
    else
      self.tries = 0
      table.remove(self.questions, 1)
      self:close()
    end
  end
  return self.addresses
end

function Lookup:close()
  if self.udp then
    self.udp:close()
  end
  self.udp = nil
end

return Lookup
