-- Speaks the player protocol of `brainyard arena` (docs/reference/arena.md) for the bots in trees/.
local swarm = require "swarm"

local pack, unpack = swarm.pack, swarm.unpack

local JOIN, MOVE, ATTACK, STOP, PING = 1, 2, 3, 4, 5
local ANSWER, WELCOME, ENDED, VIEW, HIT, DIED, RESPAWNED, GOODBYE = 128, 129, 130, 131, 132, 133, 134, 135
local DONE, STARTED = 0, 1

--- Each request carries its action's id, which the answer repeats.
---@param bot swarm.Bot
---@param action swarm.Action
---@param kind integer
---@param format string Of the fields after the id.
local function request(bot, action, kind, format, ...)
  bot:send(pack(">BI4" .. format, kind, action.id, ...))
end

---@param bot swarm.Bot
---@param x number
---@param y number
---@param hp integer
local function place(bot, x, y, hp)
  bot:set("pos", { x, y })
  bot:set("hp", hp)
end

---@type table<integer, fun(bot: swarm.Bot, packet: string)>
local on = {}

on[WELCOME] = function(bot, packet)
  local id, _, width, height, x, y, hp = unpack(">x I4 I4 I2 I2 ff I2", packet)
  bot.state.width, bot.state.height = width, height
  place(bot, x, y, hp)
  bot:action(id):succeed()
  bot:every(2, function() request(bot, bot:begin("ping"), PING, "") end)
end

-- A walk is timed until the arena takes it up. The tree waits on, until it has ended.
on[ANSWER] = function(bot, packet)
  local id, outcome = unpack(">x I4 B", packet)
  local action = bot:action(id)
  if not action then return bot:error("stray_answer", id) end
  if outcome == STARTED then
    action:answered()
  elseif outcome == DONE then
    action:succeed()
  else
    action:fail()
  end
end
on[ENDED] = on[ANSWER]

-- The nearest body comes first, and these bots care for no other.
on[VIEW] = function(bot, packet)
  local x, y, hp, count, position = unpack(">x ff I2 B", packet)
  place(bot, x, y, hp)
  local enemy, enemy_pos
  if count > 0 then
    local id, _, enemy_x, enemy_y = unpack(">I4 B ff", packet, position)
    enemy, enemy_pos = id, { enemy_x, enemy_y }
  end
  bot:set("enemy", enemy)
  bot:set("enemy_pos", enemy_pos)
end

on[HIT] = function(bot, packet)
  local _, _, hp = unpack(">x I4 I2 I2", packet)
  bot:set("hp", hp)
end

on[DIED] = function(bot)
  bot:set("hp", 0)
end

on[RESPAWNED] = function(bot, packet)
  place(bot, unpack(">x ff I2", packet))
  bot:set("enemy", nil)
  bot:set("enemy_pos", nil)
end

on[GOODBYE] = function(bot, packet)
  bot:error("sent_away", packet:sub(2))
end

---@type swarm.Adapter
return {
  framing = { length = ">I2" },

  connect = function(bot)
    request(bot, bot:begin("join"), JOIN, "B", 1)
  end,

  receive = function(bot, packet)
    local handle = on[packet:byte(1)]
    if handle then handle(bot, packet) end
  end,

  commands = {
    move = function(bot, args, action)
      local x = math.max(0, math.min(args.to[1], bot.state.width - 1))
      local y = math.max(0, math.min(args.to[2], bot.state.height - 1))
      request(bot, action, MOVE, "ff", x, y)
    end,

    attack = function(bot, args, action)
      request(bot, action, ATTACK, "I4", args.enemy)
    end,
  },

  cancel = function(bot, action)
    if action.name == "move" then request(bot, bot:begin("stop"), STOP, "") end
  end,
}
