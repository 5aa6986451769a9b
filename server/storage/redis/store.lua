-- Everything that a cluster does inside Redis. Redis runs one call of this at a time, so each is atomic.
-- KEYS[1] is the prefix of every key. ARGV is an operation and its arguments. The reply is a list of strings,
-- of which the first is "ok" or the reason for a refusal. docs/cluster.md lists the keys.
-- luacheck: read globals redis KEYS ARGV

local FORMAT = 1
local MOST_SWEPT = 500

local call = redis.call
local prefix = KEYS[1]
local worlds = prefix .. "worlds"

---@alias Reply string[]
---@type table<string, fun(...: string): Reply>
local operations = {}

---@param number number
---@return string
local function text(number)
  return string.format("%.0f", number)
end

---@return number milliseconds
local function now()
  local time = call("TIME")
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

---@param id string
---@return string
local function lease_key(id)
  return prefix .. "lease:" .. id
end

---@param key string
---@return string
local function world_key(key)
  return prefix .. "world:" .. key
end

---A Redis that is new, emptied, restarted or promoted may have forgotten leases that servers still count on.
---So it gives out no world until those have run out.
---@param lease_time string
---@return number milliseconds still to wait
local function time_to_settle(lease_time)
  local run = call("INFO", "replication"):match("master_replid:(%x+)")
  local known = call("HMGET", prefix .. "store", "run", "settled")
  if known[1] == run then
    return math.max(0, known[2] - now())
  end
  call("HSET", prefix .. "store", "format", FORMAT, "run", run, "settled", text(now() + lease_time))
  return tonumber(lease_time)
end

function operations.join(id, former_id, lease_time, address)
  local wait = time_to_settle(lease_time)
  call("HSET", lease_key(id), "address", address)
  call("PEXPIRE", lease_key(id), lease_time)
  call("DEL", lease_key(former_id))
  local policy = call("INFO", "memory"):match("\nmaxmemory_policy:([%w-]+)")
  return { "ok", text(wait), policy or "noeviction" }
end

-- After the lease's time come the numbers of the last changes that the server saw made, by lane.
function operations.renew(id, lease_time, ...)
  if call("EXISTS", lease_key(id)) == 0 then
    return { "lapsed" }
  end
  for lane, seen in ipairs { ... } do
    if tonumber(call("HGET", lease_key(id), lane) or 0) < tonumber(seen) then
      return { "lost" }
    end
  end
  call("PEXPIRE", lease_key(id), lease_time)
  return { "ok", text(time_to_settle(lease_time)) }
end

function operations.leave(id)
  call("DEL", lease_key(id))
  return { "ok" }
end

---Makes an operation on a world depend on the caller's lease. A server numbers the calls of each of its lanes, and a
---world keeps to one lane. That shows up both a Redis that has lost changes, and a call that was overtaken on its way.
---@param work fun(key: string, id: string, ...: string): Reply
---@return fun(...: string): Reply
local function fenced(work)
  return function(id, lane, seen, number, key, ...)
    local lease = call("HMGET", lease_key(id), "address", lane)
    local last = tonumber(lease[2] or 0)
    if not lease[1] then
      return { "lapsed" }
    elseif last < tonumber(seen) then
      return { "lost" }
    elseif last >= tonumber(number) then
      return { "late" }
    end
    -- The work comes first: a full Redis lets a script go on only if its first change frees memory.
    local reply = work(key, id, ...)
    if reply[1] == "ok" then
      call("HSET", lease_key(id), lane, number)
    end
    return reply
  end
end

---@param work fun(key: string, ...: string): Reply
---@return fun(...: string): Reply
local function owned(work)
  return fenced(function(key, id, ...)
    if call("HGET", world_key(key), "owner") ~= id then
      return { "lost" }
    end
    return work(key, ...)
  end)
end

operations.take = fenced(function(key, id, lease_time)
  local wait = time_to_settle(lease_time)
  if wait > 0 then
    return { "settling", text(wait) }
  end
  local owner = call("HGET", world_key(key), "owner")
  local address = owner and owner ~= id and call("HGET", lease_key(owner), "address")
  if address then
    return { "held", address }
  end
  call("HSET", world_key(key), "owner", id)
  call("ZADD", worlds, "NX", text(now()), key)
  -- With the clock in it, no epoch comes twice even if Redis forgets everything.
  return { "ok", text(math.max(now(), tonumber(call("GET", prefix .. "last-epoch") or 0))) }
end)

operations.read = owned(function(key, record)
  return { "ok", call("HGET", world_key(key), record) or nil }
end)

operations.write = owned(function(key, record, bytes)
  call("HSET", world_key(key), record, bytes)
  call("ZADD", worlds, text(now()), key)
  return { "ok" }
end)

operations.remove = owned(function(key, ...)
  call("HDEL", world_key(key), ...)
  return { "ok" }
end)

operations.release = fenced(function(key, id)
  if call("HGET", world_key(key), "owner") == id then
    call("HDEL", world_key(key), "owner")
  end
  if call("EXISTS", world_key(key)) == 0 then
    call("ZREM", worlds, key)
  end
  return { "ok" }
end)

function operations.retire_epoch(epoch)
  if tonumber(epoch) > tonumber(call("GET", prefix .. "last-epoch") or 0) then
    call("SET", prefix .. "last-epoch", epoch)
  end
  return { "ok" }
end

-- A world whose server vanished has been unused for nobody knows how long, so its count starts here.
function operations.sweep(expiry)
  local expired = 0
  for _, key in ipairs(call("ZRANGEBYSCORE", worlds, "-inf", text(now() - expiry), "LIMIT", 0, MOST_SWEPT)) do
    local owner = call("HGET", world_key(key), "owner")
    if owner then
      if call("EXISTS", lease_key(owner)) == 0 then
        call("HDEL", world_key(key), "owner")
      end
      call("ZADD", worlds, text(now()), key)
    else
      expired = expired + call("UNLINK", world_key(key))
      call("ZREM", worlds, key)
    end
  end
  return { "ok", text(call("ZCARD", worlds)), text(expired) }
end

function operations.get(name)
  return { "ok", call("GET", prefix .. name) or nil }
end

function operations.put(name, bytes, lifetime)
  call("SET", prefix .. name, bytes)
  if lifetime then
    call("PEXPIRE", prefix .. name, lifetime)
  end
  return { "ok" }
end

-- Gives the names that are missing.
function operations.keep(lifetime, ...)
  local reply = { "ok" }
  for _, name in ipairs { ... } do
    if call("EXISTS", prefix .. name) == 0 then
      reply[#reply + 1] = name
    elseif call("PTTL", prefix .. name) < lifetime * 0.9 then
      call("PEXPIRE", prefix .. name, lifetime)
    end
  end
  return reply
end

local format = tonumber(call("HGET", prefix .. "store", "format") or FORMAT)
if format > FORMAT then
  return { "newer", text(format), text(FORMAT) }
end
return operations[ARGV[1]](unpack(ARGV, 2))
