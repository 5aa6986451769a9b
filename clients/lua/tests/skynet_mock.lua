-- Runs the driver as a service of a stand-in for skynet, built on LuaSocket. It has the calls that the transport
-- uses, as skynet's lualib/skynet.lua, skynet/socket.lua and skynet/dns.lua define them: the same ones yield,
-- and the same misuses fail.
local luasocket = require("socket")

local skynet, socket, dns = {}, {}, {}
local ready, sleepers, pool, last_id = {}, {}, {}, 0
local began = luasocket.gettime()

local function suspend(token, due)
  assert(sleepers[token] == nil, "token duplicative")
  sleepers[token] = { thread = coroutine.running(), due = due }
  local how = coroutine.yield()
  sleepers[token] = nil
  return how
end

local function resume_later(token, how)
  local sleeper = sleepers[token]
  if sleeper and not sleeper.woken then
    sleeper.woken = true
    ready[#ready + 1] = { sleeper.thread, how }
    return true
  end
end

function skynet.now()
  return math.floor((luasocket.gettime() - began) * 100)
end

function skynet.fork(work, ...)
  ready[#ready + 1] = { coroutine.create(work), ... }
end

function skynet.sleep(centiseconds, token)
  assert(math.type(centiseconds) == "integer")
  return suspend(token or coroutine.running(), luasocket.gettime() + centiseconds / 100)
end

function skynet.wakeup(token)
  return resume_later(token, "BREAK")
end

function dns.resolve(name, ipv6)
  if name:find("^[%d.]+$") then
    return name
  end
  skynet.sleep(1)
  return name == "localhost" and not ipv6 and "127.0.0.1" or error("timeout or no answer")
end

function socket.open(address, port)
  assert(address:find("^[%d.]+$"), "a name would stall skynet's socket thread")
  skynet.sleep(0)
  local tcp, cause = luasocket.connect(address, port)
  if not tcp then
    return nil, cause
  end
  tcp:settimeout(0)
  last_id = last_id + 1
  pool[last_id] = { tcp = tcp, connected = true, input = "", output = "" }
  return last_id
end

local function write_some(entry)
  local last, _, partly = entry.tcp:send(entry.output)
  entry.output = entry.output:sub((last or partly) + 1)
end

function socket.write(id, bytes)
  local entry = pool[id]
  if entry then
    assert(entry.nodelay, "small ticks would wait for delayed ACKs")
    entry.output = entry.output .. bytes
    write_some(entry)
  end
  return entry ~= nil
end

function socket.read(id)
  local entry = assert(pool[id])
  if entry.input == "" and entry.connected then
    suspend(entry)
  end
  local bytes = entry.input
  entry.input = ""
  if bytes == "" then
    return false, ""
  end
  return bytes
end

function socket.shutdown(id)
  if pool[id] then
    pool[id].tcp:close()
  end
end

function socket.close(id)
  local entry = pool[id]
  if entry then
    entry.tcp:close()
    if entry.connected then
      suspend(entry)
    end
    pool[id] = nil
  end
end

local function nodelay(id)
  pool[id].nodelay = true
  pool[id].tcp:setoption("tcp-nodelay", true)
end

local function serve_sockets_and_timers()
  for _, entry in pairs(pool) do
    if entry.connected then
      write_some(entry)
      local whole, cause, partial = entry.tcp:receive(65536)
      entry.input, entry.connected = entry.input .. (whole or partial or ""), whole or cause == "timeout"
      if entry.input ~= "" or not entry.connected then
        resume_later(entry)
      end
    end
  end
  for token, sleeper in pairs(sleepers) do
    if sleeper.due and sleeper.due <= luasocket.gettime() then
      resume_later(token)
    end
  end
end

package.loaded.skynet, package.loaded["skynet.socket"], package.loaded["skynet.dns"] = skynet, socket, dns
package.loaded["skynet.socketdriver"] = { nodelay = nodelay }

-- A coroutine of its own, under skynet's, turns any yield in these calls into a failure.
local World = require("brainyard.world")
for _, name in ipairs({ "new", "tick", "poll", "close" }) do
  local method = World[name]
  World[name] = function(...)
    local thread = coroutine.create(method)
    local is_fine, answer = coroutine.resume(thread, ...)
    if coroutine.status(thread) ~= "dead" then
      io.stderr:write(name, " yielded\n")
      os.exit(1)
    end
    return is_fine and answer or not is_fine and error(answer, 0)
  end
end

local finished = false
skynet.fork(function()
  assert(loadfile(arg[1]))(function() skynet.sleep(0) end)
  finished = true
end)
while not finished do
  serve_sockets_and_timers()
  if not ready[1] then
    luasocket.sleep(0.001)
  end
  while ready[1] do
    assert(coroutine.resume(table.unpack(table.remove(ready, 1))))
  end
end
