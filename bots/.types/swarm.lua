---@meta swarm
-- What `brainyard swarm --target` gives to adapters, for the Lua language server. The swarm never loads this file.

--- An integer beyond 2^53. It is exact in arithmetic, comparisons and codecs, and works with `..` and as a key.
---@class swarm.BigInteger

---@alias swarm.Receive fun(bot: swarm.Bot, packet: string, connection: swarm.Connection, channel: integer)
---@alias swarm.Close fun(bot: swarm.Bot, reason: string?, connection: swarm.Connection): boolean?

--- What an adapter's file returns. Any hook but `describe` may wait.
---@class swarm.Adapter
---@field framing? swarm.Framing For TCP and TLS. Without one, `receive` gets bytes as they arrive.
---@field start? fun(bot: swarm.Bot) Logs in and connects, in place of `bot:connect()`. The tree starts when it returns.
---@field connect? fun(bot: swarm.Bot, connection: swarm.Connection) A connection has opened.
---@field receive? swarm.Receive
---@field commands? table<string, fun(bot: swarm.Bot, args: table, action: swarm.Action)> By the command's name.
---@field command? fun(bot: swarm.Bot, args: table, action: swarm.Action) For the names not in `commands`.
---@field cancel? fun(bot: swarm.Bot, action: swarm.Action) The tree has stopped awaiting it.
---@field leave? fun(bot: swarm.Bot) The bot is about to hang up, and may still send.
---@field close? swarm.Close Return true if the server was right to hang up.
---@field describe? fun(bot: swarm.Bot, packet: string, direction: "sent"|"received"): any For the console.

--- Give one of `length`, `delimiter` and `split`. The functions get the connection after the bot.
---@class swarm.Framing
---@field length? string The `pack` format of a length before each packet, such as ">I2" or "v".
---@field inclusive? boolean The length counts its own bytes.
---@field delimiter? string What ends each packet.
--- `split` gives a packet and the position after it, or nil.
---@field split? fun(bytes: string, position: integer, bot: swarm.Bot, ...): string?, integer?
---@field wrap? fun(packet: string, bot: swarm.Bot, ...): string What `send` does to a packet.
---@field decrypt? fun(bytes: string, bot: swarm.Bot, ...): string Gets each byte once, before it is cut into packets.
---@field encrypt? fun(bytes: string, bot: swarm.Bot, ...): string Gets all that is sent, with its framing.
---@field limit? integer The longest packet to receive, by default 1 MiB.

---@class swarm.Url
---@field url string
---@field scheme "tcp"|"tls"|"ws"|"wss"|"http"|"https"|"udp"|"kcp"|"enet"
---@field address string HOST:PORT
---@field host string
---@field port integer
---@field path string With any query.

---@class swarm.ConnectOptions
---@field name? string The report calls the connecting NAME_connect. By default it is the scheme.
---@field framing? swarm.Framing
---@field connect? fun(bot: swarm.Bot, connection: swarm.Connection) In place of the adapter's.
---@field receive? swarm.Receive In place of the adapter's.
---@field close? swarm.Close In place of the adapter's.
---@field server_name? string TLS: what the certificate must name, if not the host.
---@field limit? integer WebSocket, KCP, ENet: the longest message to receive, by default 1 MiB.
---@field query? table<string, any> WebSocket.
---@field headers? table<string, any> WebSocket.
---@field text? boolean WebSocket: send text messages.
---@field conv? integer KCP: by default a random one.
---@field mtu? integer KCP: by default 1400.
---@field channels? integer ENet: by default 1.
---@field data? integer ENet: sent with the request to connect.
---@field checksum? boolean ENet: CRC-32.
---@field compress? boolean ENet: its range coder.

---@class swarm.SendOptions
---@field text? boolean WebSocket.
---@field channel? integer ENet.
---@field reliable? boolean ENet: by default true.

--- Give at most one of `body`, `json` and `form`.
---@class swarm.Request
---@field url string A path alone is on the target's host.
---@field name? string Of the action. By default it is the method and the path.
---@field method? string By default POST with a body, and GET without.
---@field query? table<string, any>
---@field headers? table<string, any>
---@field body? string
---@field json? table
---@field form? table<string, any>
---@field expect? integer[] Statuses from 300 up that are to be returned like any other.
---@field server_name? string What the certificate must name, if not the host.

---@class swarm.Response
---@field status integer
---@field headers table<string, string> By name in lower case.
---@field body string
---@field json fun(self: swarm.Response): any

--- What `pcall` gets when a wait goes wrong. The report has counted it already.
---@class swarm.Stop
---@field kind string An error's kind, or "failed".
---@field detail string
---@field response? swarm.Response

---@class swarm.Connection
---@field url string Without the query.
---@field scheme string
---@field name string
---@field state table The adapter's own; empty at first.
---@field send fun(self: swarm.Connection, packet: string, options?: swarm.SendOptions)
---@field write fun(self: swarm.Connection, bytes: string, options?: swarm.SendOptions)
---@field next_packet fun(self: swarm.Connection): string, integer
---@field is_open fun(self: swarm.Connection): boolean
---@field close fun(self: swarm.Connection)

--- One visit to the game. A bot that the swarm brings back is a new object with the same id.
---@class swarm.Bot
---@field id integer From --first-bot.
---@field tree string
---@field vars table The scenario's, and those of --var.
---@field account? table<string, string> Its row of the accounts.
---@field state table The adapter's own; empty at first.
---@field connection? swarm.Connection The main one.
local bot = {}

--- Waits for a new connection, which becomes the main one if the bot has none.
---@param url? string By default the target. A path alone is a WebSocket on the target's host.
---@param options? swarm.ConnectOptions
---@return swarm.Connection
function bot:connect(url, options) end

--- As `connect`, but it replaces the main connection. The old one closes when it owes no more answers.
---@param url? string
---@param options? swarm.ConnectOptions
---@return swarm.Connection
function bot:switch(url, options) end

--- Waits for the answer, and times the request as an action.
---@param request swarm.Request|string
---@return swarm.Response
function bot:http(request) end

--- Waits for the main connection's next packet, which `receive` then does not get.
---@return string packet
---@return integer channel
function bot:next_packet() end

---@param seconds number
function bot:sleep(seconds) end

--- Sends a packet, framed, on the main connection.
---@param packet string
---@param options? swarm.SendOptions
function bot:send(packet, options) end

--- Sends bytes as they are.
---@param bytes string
---@param options? swarm.SendOptions
function bot:write(bytes, options) end

--- Tells the trees about an entity. Facts that are left out keep their values.
---@param id integer|swarm.BigInteger
---@param facts table<string, any>
function bot:see(id, facts) end

--- The entity is gone once no bot sees it.
---@param id integer|swarm.BigInteger
function bot:forget(id) end

function bot:forget_all() end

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

--- Nil if this visit never had an action with that id. One that has ended ignores its methods.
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

--- Ends the visit. That is no error, but each action that is still unanswered is one.
function bot:close() end

---@param ... any
function bot:log(...) end

--- Something asked of the game. Its clock runs from when it was due until the first of these methods is called.
---@class swarm.Action
---@field id integer From 1 on each visit.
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

--- Waits until it ends.
---@return any ... What `succeed` was given.
function action:wait() end

---@class swarm.Schema
---@field encode fun(self: swarm.Schema, type: string, message?: table): string
---@field decode fun(self: swarm.Schema, type: string, bytes: string): table
---@field enum fun(self: swarm.Schema, name: string): table From names to numbers, and back.

---@class swarm.Cipher
---@field update fun(self: swarm.Cipher, bytes: string): string

---@class swarm.CipherOptions
---@field aad? string
---@field padding? boolean

---@class swarm
---@field target swarm.Url
---@field vars table Those of every bot.
---@field null lightuserdata Stands for null in a table.
---@field to_hex fun(bytes: string): string
---@field from_hex fun(text: string): string
---@field to_base64 fun(bytes: string, alphabet?: "url"): string
---@field from_base64 fun(text: string): string
---@field url_encode fun(text: string): string
---@field deflate fun(bytes: string, format?: "zlib"|"gzip"|"raw"): string
---@field inflate fun(bytes: string, format?: "zlib"|"gzip"|"raw"): string
---@field crc32 fun(bytes: string): integer
---@field hash fun(name: string, bytes: string): string
---@field hmac fun(hash: string, key: string, bytes: string): string
---@field encrypt fun(cipher: string, key: string, iv: string?, bytes: string, options?: swarm.CipherOptions): string
---@field decrypt fun(cipher: string, key: string, iv: string?, bytes: string, options?: swarm.CipherOptions): string
---@field encryptor fun(cipher: string, key: string, iv?: string): swarm.Cipher
---@field decryptor fun(cipher: string, key: string, iv?: string): swarm.Cipher
---@field rsa_encrypt fun(public_key: string, bytes: string, padding?: "pkcs1"|"oaep"): string
---@field random_bytes fun(count: integer): string
local swarm = {}

--- Paths start from the adapter's folder.
---@param files string|string[]
---@param folders? string|string[] Where imports start from, before each file's own folder.
---@return swarm.Schema
function swarm.protobuf(files, folders) end

--- Packs the values one after another.
---@param ... any
---@return string
function swarm.to_msgpack(...) end

---@param bytes string
---@param position? integer
---@return any value
---@return integer position After it.
function swarm.from_msgpack(bytes, position) end

--- Binary for MessagePack, or with a type an extension.
---@param bytes string
---@param type? integer
---@return { bytes: string, type: integer? }
function swarm.msgpack_bytes(bytes, type) end

--- Marks a table as a map, for when it is empty or its keys are 1 to n.
---@param fields? table
---@return table
function swarm.map(fields) end

--- As LuaJIT's own 64-bit integer, which the `bit` library takes.
---@param integer integer|swarm.BigInteger
---@return ffi.cdata*
function swarm.int64(integer) end

--- Adds to a counter of the report.
---@param name string
---@param amount? number By default 1.
function swarm.count(name, amount) end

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
---@param digits string|ffi.cdata*
---@return integer|swarm.BigInteger
function swarm.integer(digits) end

--- Seconds since the run began.
---@return number
function swarm.now() end

return swarm
