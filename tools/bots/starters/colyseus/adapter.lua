-- A Colyseus 0.16 room, named by --var room=NAME. A command becomes a message with a `seq`, and the room
-- answers with client.send("done", { seq, ok }). Its other messages reach the tree as events.
local swarm = require "swarm"

local JOIN_ROOM, ERROR, LEAVE_ROOM, ROOM_DATA = 10, 11, 12, 13

---@type swarm.Adapter
return {
  start = function(bot)
    local room = swarm.url_encode(bot.vars.room or "game")
    local seat = bot:http({ name = "matchmake", url = "/matchmake/joinOrCreate/" .. room, json = {} }):json()
    if seat.error then return bot:error("no_seat", seat.error), bot:close() end
    bot.state.joining = bot:begin("join")
    bot:connect(("/%s/%s"):format(seat.room.processId, seat.room.roomId), { query = { sessionId = seat.sessionId } })
    bot.state.joining:wait()
    bot:send(string.char(JOIN_ROOM))
  end,

  command = function(bot, args, action)
    args.seq = action.id
    bot:send(string.char(ROOM_DATA) .. swarm.to_msgpack(action.name, args))
  end,

  receive = function(bot, packet)
    local code = packet:byte()
    if code == JOIN_ROOM then return bot.state.joining:succeed() end
    if code == ERROR then return bot:error("room_error", packet:match("[ -~]*$")) end
    if code ~= ROOM_DATA then return swarm.count("state_bytes", #packet) end
    local kind, position = swarm.from_msgpack(packet, 2)
    local message = position <= #packet and swarm.from_msgpack(packet, position) or nil
    local action = kind == "done" and bot:action(message.seq)
    if not action then return bot:event(tostring(kind), message) end
    if message.ok then action:succeed() else action:fail() end
  end,

  leave = function(bot) bot:send(string.char(LEAVE_ROOM)) end,
}
