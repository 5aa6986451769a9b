-- A game with an HTTPS login, a TCP gate and scene servers, which all speak the Protobuf of game.proto.
local swarm = require "swarm"

local proto = swarm.protobuf "game.proto"

local function request(bot, fields, action)
  bot:send(proto:encode("Request", { seq = action.id, [action.name] = fields }))
  return action
end

--- Moves to a scene's server. The bot keeps its brain.
local function enter(bot, scene)
  bot:switch(scene.address, { name = "scene" })
  bot:forget_all()
  request(bot, { ticket = scene.ticket }, bot:begin("enter")):wait()
end

---@type swarm.Adapter
return {
  framing = { length = ">I4" },

  -- Each line waits for the game. If one goes wrong, the report counts that, and the rest do not run.
  start = function(bot)
    local account = bot.account or { user = "bot" .. bot.id, password = bot.vars.password or "" }
    local nonce = bot:http({ name = "challenge", url = "/challenge", query = { user = account.user } }):json().nonce
    local proof = swarm.to_hex(swarm.hmac("sha256", account.password, nonce))
    local login = bot:http({ name = "login", url = "/login", json = { user = account.user, proof = proof } }):json()
    bot:connect(login.gate, { name = "gate" })
    enter(bot, request(bot, { token = login.token }, bot:begin("auth")):wait())
  end,

  command = request,

  commands = {
    change_scene = function(bot, _, action)
      enter(bot, request(bot, {}, bot:begin("travel")):wait())
      swarm.count("scene_changes")
      action:succeed()
    end,
  },

  receive = function(bot, packet)
    local reply = proto:decode("Reply", packet)
    for _, entity in ipairs(reply.seen) do
      bot:see(entity.id, { pos = { entity.x, entity.y }, hp = entity.hp })
      bot:set("target", entity.id)
    end
    for _, id in ipairs(reply.gone) do bot:forget(id) end
    local action = bot:action(reply.seq)
    if not action then return end
    if reply.ok then action:succeed(reply.scene) else action:fail() end
  end,
}
