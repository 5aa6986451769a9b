-- As much of Redis as server/storage/redis/store.lua uses. Given that script's text, it returns what a test can do.
local script = assert(loadstring((...), "store.lua"))

local data, saved = {}, {}
local run, clock = 1, 0

local commands = {}

function commands.TIME()
  return { tostring(math.floor(clock / 1000)), tostring(clock % 1000 * 1000) }
end

function commands.INFO()
  return "master_replid:" .. run .. "\r\nmaxmemory_policy:noeviction\r\n"
end

function commands.GET(key)
  return data[key] or false
end

function commands.SET(key, value)
  data[key] = value
end

function commands.EXISTS(key)
  return data[key] and 1 or 0
end

function commands.DEL(key)
  local count = commands.EXISTS(key)
  commands.SET(key, nil)
  return count
end

function commands.HGET(key, field)
  return (data[key] or {})[tostring(field)] or false
end

function commands.HMGET(key, ...)
  local values = {}
  for index, field in ipairs { ... } do
    values[index] = commands.HGET(key, field)
  end
  return values
end

function commands.HSET(key, field, value, ...)
  data[key] = data[key] or {}
  data[key][tostring(field)] = tostring(value)
  return ... and commands.HSET(key, ...)
end

function commands.HDEL(key, field)
  local fields = data[key] or {}
  local count = fields[field] and 1 or 0
  fields[field] = nil
  if not next(fields) then
    commands.DEL(key)
  end
  return count
end

function commands.ZADD(key, ...)
  local score, member = select(-2, ...)
  if ... ~= "NX" or not commands.HGET(key, member) then
    commands.HSET(key, member, score)
  end
end

function commands.ZRANGEBYSCORE(key, _, most)
  local members = {}
  for member, score in pairs(data[key] or {}) do
    members[#members + 1] = tonumber(score) <= tonumber(most) and member or nil
  end
  table.sort(members)
  return members
end

function commands.ZCARD(key)
  return #commands.ZRANGEBYSCORE(key, "-inf", math.huge)
end

commands.UNLINK, commands.ZREM = commands.DEL, commands.HDEL

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local copied = {}
  for key, item in pairs(value) do
    copied[key] = copy(item)
  end
  return copied
end

local globals = setmetatable({ KEYS = { "" }, redis = {} }, { __index = _G })
function globals.redis.pcall(name, ...)
  return commands[name](...)
end
setfenv(script, globals)

local actions = {}

function actions.call(now, ...)
  clock, globals.ARGV = tonumber(now), { ... }
  return script()
end

function actions.sync()
  saved = copy(data)
  return {}
end

function actions.restart()
  data = copy(saved)
  run = run + 1
  return {}
end

function actions.flush()
  data, saved = {}, {}
  return {}
end

return actions
