-- Everything that a cluster does inside Redis. Redis runs one call of this at a time, so each is atomic.
-- KEYS[1] is the prefix of every key. ARGV is an operation and its arguments. The reply is a list of strings,
-- of which the first is "ok" or the reason for a refusal. docs/cluster.md lists the keys.
-- luacheck: read globals redis KEYS ARGV

local FORMAT = 1
local MOST_SWEPT = 500

local prefix = KEYS[1]
local worlds = prefix .. "worlds"
local deadlines = prefix .. "deadlines"

---@alias Reply string[]
---@type table<string, fun(...: string): Reply>
local operations = {}

---Unlike redis.call, this says which command was refused.
---@param command string
---@param ... string|number
---@return any
local function call(command, ...)
  local reply = redis.pcall(command, ...)
  if type(reply) == "table" and reply.err then
    error { "refused", command, reply.err }
  end
  return reply
end

---A full Redis stops a script only if its first change might take memory. So this lets the rest of a call run,
---which must then add no more than a few bytes.
local function go_on_if_full()
  call("DEL", prefix .. "nothing")
end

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

---No key has a time to live, since a Redis with a volatile-* policy evicts such keys when it is full.
---@param key string
---@param time number milliseconds
local function expire_at(key, time)
  call("ZADD", deadlines, text(time), key)
end

---@param key string
local function delete(key)
  call("UNLINK", key)
  call("ZREM", deadlines, key)
end

---Runs before every operation, so none sees a key after its deadline.
local function delete_expired()
  for _, key in ipairs(call("ZRANGEBYSCORE", deadlines, "-inf", text(now()))) do
    delete(key)
  end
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
  if not run then
    error { "refused", "INFO", "its answer has no master_replid" }
  end
  local known = call("HMGET", prefix .. "store", "run", "settled")
  if known[1] == run then
    return math.max(0, known[2] - now())
  end
  call("HSET", prefix .. "store", "format", FORMAT, "run", run, "settled", text(now() + lease_time))
  return tonumber(lease_time)
end

function operations.join(id, former_id, lease_time, address)
  go_on_if_full()
  local wait = time_to_settle(lease_time)
  expire_at(lease_key(id), now() + lease_time)
  call("HSET", lease_key(id), "address", address)
  delete(lease_key(former_id))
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
  go_on_if_full()
  expire_at(lease_key(id), now() + lease_time)
  return { "ok", text(time_to_settle(lease_time)) }
end

function operations.leave(id)
  delete(lease_key(id))
  return { "ok" }
end

-- A large checkpoint comes in parts, each by a call of its own, so that no call holds Redis up. The parts are the
-- fields RECORD:SIDE:1, RECORD:SIDE:2 and so on. RECORD:side says which of the sides 0 and 1 is in use, and the
-- next checkpoint is drafted on the other.

---@param key string
---@param record string
---@return string in_use, string draft The starts of the fields' names.
---@return number draft_side
local function sides(key, record)
  local side = tonumber(call("HGET", world_key(key), record .. ":side") or 0)
  return record .. ":" .. side .. ":", record .. ":" .. 1 - side .. ":", 1 - side
end

---@param key string
---@param side string
---@param first number
local function delete_parts(key, side, first)
  while call("HDEL", world_key(key), side .. first) == 1 do
    first = first + 1
  end
end

---@param key string
---@param record string
local function delete_all_parts(key, record)
  call("HDEL", world_key(key), record .. ":side")
  delete_parts(key, record .. ":0:", 1)
  delete_parts(key, record .. ":1:", 1)
end

---@param key string
local function delete_drafts(key)
  for _, record in ipairs { "checkpoint-a", "checkpoint-b" } do
    delete_parts(key, (select(2, sides(key, record))), 1)
  end
end

---Makes an operation on a world depend on the caller's lease. A server numbers the calls of each of its lanes, and a
---world keeps to one lane. That reveals both a Redis that has lost changes, and a call that was overtaken on its way.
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
    local reply = work(key, id, ...)
    if reply[1] == "ok" then
      go_on_if_full()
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
  -- A full Redis gives out the worlds that it has, so that they can be resumed and closed, and refuses new ones.
  if call("EXISTS", world_key(key)) == 1 then
    go_on_if_full()
    delete_drafts(key)
  end
  call("HSET", world_key(key), "owner", id)
  call("ZADD", worlds, "NX", text(now()), key)
  -- With the clock in it, no epoch comes twice even if Redis forgets everything.
  return { "ok", text(math.max(now(), tonumber(call("GET", prefix .. "last-epoch") or 0))) }
end)

operations.read = owned(function(key, record)
  return { "ok", call("HGET", world_key(key), record) or nil }
end)

operations.read_part = owned(function(key, record, number)
  return { "ok", call("HGET", world_key(key), sides(key, record) .. number) or nil }
end)

operations.write = owned(function(key, record, bytes)
  -- A claim is small, and holds the epoch that keeps a world's former game out.
  if record == "claim" then
    go_on_if_full()
  end
  call("HSET", world_key(key), record, bytes)
  delete_all_parts(key, record)
  call("ZADD", worlds, text(now()), key)
  return { "ok" }
end)

operations.draft_part = owned(function(key, record, number, bytes)
  call("HSET", world_key(key), select(2, sides(key, record)) .. number, bytes)
  return { "ok" }
end)

operations.drop_drafts = owned(function(key)
  delete_drafts(key)
  return { "ok" }
end)

-- Puts the first `count` drafted parts in use. The record itself then holds `marker`.
operations.write_drafted = owned(function(key, record, count, marker)
  local in_use, draft, draft_side = sides(key, record)
  delete_parts(key, in_use, 1)
  delete_parts(key, draft, count + 1)
  call("HSET", world_key(key), record, marker, record .. ":side", draft_side)
  call("ZADD", worlds, text(now()), key)
  return { "ok" }
end)

operations.remove = owned(function(key, ...)
  for _, record in ipairs { ... } do
    call("HDEL", world_key(key), record)
    delete_all_parts(key, record)
  end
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
    go_on_if_full()
    call("SET", prefix .. "last-epoch", epoch)
  end
  return { "ok" }
end

-- A world whose server vanished has been unused for nobody knows how long, so its count starts here.
function operations.sweep(expiry)
  go_on_if_full()
  local expired = 0
  for _, key in ipairs(call("ZRANGEBYSCORE", worlds, "-inf", text(now() - expiry), "LIMIT", 0, MOST_SWEPT)) do
    local owner = call("HGET", world_key(key), "owner")
    if owner then
      if call("EXISTS", lease_key(owner)) == 0 then
        delete_drafts(key)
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

---In whole minutes, so that keeping a key seldom changes anything.
---@param key string
---@param lifetime string
local function keep_for(key, lifetime)
  expire_at(key, math.ceil((now() + lifetime) / 60000) * 60000)
end

function operations.put(name, bytes, lifetime)
  if call("GET", prefix .. name) == bytes then
    go_on_if_full()
  end
  call("SET", prefix .. name, bytes)
  if lifetime then
    keep_for(prefix .. name, lifetime)
  end
  return { "ok" }
end

-- Gives the names that are missing.
function operations.keep(lifetime, ...)
  go_on_if_full()
  local reply = { "ok" }
  for _, name in ipairs { ... } do
    local key = prefix .. name
    if call("EXISTS", key) == 0 then
      reply[#reply + 1] = name
    else
      -- An older server gave it a time to live, which this clears.
      if call("PTTL", key) >= 0 then
        call("SET", key, call("GET", key))
      end
      keep_for(key, lifetime)
    end
  end
  return reply
end

local done, reply = pcall(function()
  local format = tonumber(call("HGET", prefix .. "store", "format") or FORMAT)
  if format > FORMAT then
    return { "newer", text(format), text(FORMAT) }
  end
  delete_expired()
  return operations[ARGV[1]](unpack(ARGV, 2))
end)
if not done and type(reply) ~= "table" then
  error(reply)
end
return reply
