-- A game that speaks JSON over TCP or TLS, with a length before each packet. An answer repeats its request's `seq`.
local swarm = require "swarm"

local function request(bot, fields, action)
  bot:send(swarm.to_json { op = action.name, seq = action.id, data = swarm.map(fields) })
  return action
end

---@type swarm.Adapter
return {
  framing = { length = ">I4" }, -- For lines of JSON: { delimiter = "\n" }

  start = function(bot)
    bot:connect()
    request(bot, bot.account or { user = "bot" .. bot.id }, bot:begin("login")):wait()
  end,

  command = request,

  receive = function(bot, packet)
    local message = swarm.from_json(packet)
    local action = message.seq and bot:action(message.seq)
    if not action then return bot:event(message.op, message.data) end
    if message.ok then action:succeed() else action:fail() end
  end,
}
