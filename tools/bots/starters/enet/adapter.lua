-- A game that speaks MessagePack over ENet. An answer repeats its request's `seq`.
local swarm = require "swarm"

local function request(bot, fields, action)
  bot:send(swarm.to_msgpack { op = action.name, seq = action.id, data = swarm.map(fields) }, { channel = 0 })
  return action
end

---@type swarm.Adapter
return {
  start = function(bot)
    -- It also takes `data`, `checksum` and `compress`, which must match the server's.
    bot:connect(swarm.target.url, { channels = 2 })
    request(bot, bot.account or { user = "bot" .. bot.id }, bot:begin("login")):wait()
  end,

  command = request,

  receive = function(bot, packet)
    local message = swarm.from_msgpack(packet)
    local action = message.seq and bot:action(message.seq)
    if not action then return bot:event(message.op, message.data) end
    if message.ok then action:succeed() else action:fail() end
  end,
}
