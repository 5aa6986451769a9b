---@meta swarm
-- What `brainyard swarm --target` gives to adapters, for the Lua language server. The swarm never loads this file.

--- An integer beyond 2^53. It works with `==`, `..` and `tostring`, as a table key, and in `pack` and `to_json`.
---@class swarm.BigInteger

--- What an adapter's file returns.
---@class swarm.Adapter
---@field framing? swarm.Framing Without one, `receive` gets bytes as they arrive.
---@field connect? fun(bot: swarm.Bot) The connection is open, and the tree has not run yet.
---@field receive fun(bot: swarm.Bot, packet: string)
---@field commands? table<string, fun(bot: swarm.Bot, args: table, action: swarm.Action)> By the command's name.
---@field command? fun(bot: swarm.Bot, args: table, action: swarm.Action) For the names not in `commands`.
---@field cancel? fun(bot: swarm.Bot, action: swarm.Action) The tree has stopped awaiting it.
---@field leave? fun(bot: swarm.Bot) The bot is about to hang up, and may still send.
---@field close? fun(bot: swarm.Bot, reason: string?): boolean? Return true if the server was right to hang up.

--- Give one of `length`, `delimiter` and `split`.
---@class swarm.Framing
---@field length? string The `pack` format of a length before each packet, such as ">I2" or "v".
---@field inclusive? boolean The length counts its own bytes.
---@field delimiter? string What ends each packet.
---@field split? fun(bytes: string, position: integer): string?, integer? A packet and the position after it, or nil.
---@field wrap? fun(packet: string): string What `bot:send` does to a packet.
---@field limit? integer The longest packet to receive, by default 1 MiB.

--- One connection. A bot that reconnects is a new object with the same id.
---@class swarm.Bot
---@field id integer From --first-bot.
---@field tree string
---@field vars table The scenario's.
---@field state table The adapter's own; empty at first.
local bot = {}

--- Sends a packet, framed.
---@param packet string
function bot:send(packet) end

--- Sends bytes as they are.
---@param bytes string
function bot:write(bytes) end

--- Sets a variable of the tree's blackboard. Nil unsets it.
---@param key string
---@param value any
function bot:set(key, value) end

--- Sends the tree an event.
---@param name string
---@param data? any
function bot:event(name, data) end

--- Starts to time an action that no tree asked for, such as a login.
---@param name string
---@return swarm.Action
function bot:begin(name) end

--- Nil if this connection never had an action with that id. One that has ended ignores its methods.
---@param id integer
---@return swarm.Action?
function bot:action(id) end

--- The oldest action that is owed an answer, for protocols that answer in order.
---@param name? string Only an action of this name.
---@return swarm.Action?
function bot:oldest(name) end

--- Counts an error in the report.
---@param kind string
---@param detail? any The report keeps the first of each kind.
function bot:error(kind, detail) end

---@param seconds number
---@param hook fun(bot: swarm.Bot)
function bot:after(seconds, hook) end

---@param seconds number
---@param hook fun(bot: swarm.Bot): boolean? Return false to stop.
function bot:every(seconds, hook) end

--- Hangs up. That is no error, but each action that is still unanswered is one.
function bot:close() end

---@param ... any
function bot:log(...) end

--- Something asked of the game. Its clock runs from when it was due until the first of these methods is called.
---@class swarm.Action
---@field id integer From 1 on each connection.
---@field name string
local action = {}

--- The game has taken it up. A tree that awaits it goes on waiting.
function action:answered() end

---@param ... any The command's outputs.
function action:succeed(...) end

--- The game said no, as games do. That is not an error.
---@param ... any The command's outputs.
function action:fail(...) end

--- The game went wrong. The command fails, and the report counts an error.
---@param kind string
---@param detail? any
function action:error(kind, detail) end

--- The protocol has no answer to it. It succeeds and is counted, but has no latency.
---@param ... any The command's outputs.
function action:untimed(...) end

local swarm = {}

--- As Lua 5.3's `string.pack`, without alignment. `v` is a varint.
---@param format string
---@param ... any
---@return string
function swarm.pack(format, ...) end

--- As Lua 5.3's `string.unpack`.
---@param format string
---@param bytes string
---@param position? integer
---@return any ... The values, then the position after them.
function swarm.unpack(format, bytes, position) end

--- A table with keys 1 to n, or none, is a list.
---@param value any
---@return string
function swarm.to_json(value) end

---@param text string
---@return any
function swarm.from_json(text) end

--- Any 64-bit integer, exactly.
---@param digits string
---@return integer|swarm.BigInteger
function swarm.integer(digits) end

--- Seconds since the run began.
---@return number
function swarm.now() end

return swarm
