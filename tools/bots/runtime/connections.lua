-- A bot's connections to the game: opening them, their packets, and moving from one to the next.
local actions = require "swarm.actions"
local cookies = require "swarm.cookies"
local faults = require "swarm.faults"
local make_framer = require "swarm.framing"
local natives = require "swarm.natives"
local packets = require "swarm.packets"
local settings = require "swarm.settings"
local sockets = require "swarm.sockets"
local steps = require "swarm.steps"
local tasks = require "swarm.tasks"
local transports = require "swarm.transports"
local urls = require "swarm.urls"
local visits = require "swarm.visits"

local connections = {}

local HEADER_ALLOWANCE = 16
local MOST_HELD = 1000
local SEND_FIELDS = { text = "boolean", reliable = "boolean", channel = "number" }

---@class swarm.OpenConnection: swarm.Socket
---@field url string
---@field scheme string
---@field name string
---@field state table
---@field private_options table
---@field private_framer swarm.Framer
---@field private_unread string
---@field private_is_open boolean
---@field private_step swarm.Step? While it opens, or a hook waits for its next packet.
---@field private_last_action integer? Once the bot has moved on: the last action that was begun before.
local Connection = {}
Connection.__index = Connection

local events = {}
local framers = setmetatable({}, { __mode = "k" })

local function check_self(connection)
  if getmetatable(connection) ~= Connection then
    error("call a connection's methods with a colon, as in connection:send(packet)", 0)
  end
end

---@param connection swarm.OpenConnection
---@param bytes string
---@param options table?
local function put(connection, bytes, options)
  local encrypt = connection.private_framer.encrypt
  if encrypt then bytes = encrypt(bytes, connection.private_link.bot, connection) end
  local text = connection.private_options.text
  if not options then return natives.send(connection.private_id, bytes, text, true, 0) end
  faults.expect(options, "table", "how to send")
  faults.check_fields(options, "how to send", SEND_FIELDS)
  if options.text ~= nil then text = options.text end
  natives.send(connection.private_id, bytes, text, options.reliable ~= false,
    faults.whole(options.channel or 0, 0, 254, "'channel'"))
end

function Connection:write(bytes, options)
  check_self(self)
  faults.expect(bytes, "string", "what is written")
  if not self.private_is_open or self.private_link.stage == "closed" then return end
  if packets.watches then packets.note(self.private_link, self.url, bytes, true) end
  put(self, bytes, options)
end

function Connection:send(packet, options)
  check_self(self)
  faults.expect(packet, "string", "a packet")
  if not self.private_is_open or self.private_link.stage == "closed" then return end
  if packets.watches then packets.note(self.private_link, self.url, packet, true) end
  local bytes = self.private_framer.wrap(packet, self.private_link.bot, self)
  faults.expect(bytes, "string", "what 'wrap' returns")
  put(self, bytes, options)
end

function Connection:is_open()
  check_self(self)
  return self.private_is_open
end

---@param connection swarm.OpenConnection
---@return swarm.Step?
local function take_step(connection)
  local step = connection.private_step
  connection.private_step = nil
  return step
end

--- A bot whose main connection does not open stays only to try another.
---@param connection swarm.OpenConnection
---@return swarm.Step
local function fail_to_open(connection)
  local link = connection.private_link
  if link.bot.connection == connection then link.is_cut_off = true end
  return take_step(connection)
end

function Connection:close()
  check_self(self)
  local step, was_open = take_step(self), self.private_is_open
  self.private_is_open = false
  sockets.close(self)
  if not step then return end
  if was_open then return steps.answered(step, faults.stop("disconnected", "the connection ended")) end
  steps.lost(step, "unanswered", "the bot closed the connection before it had opened")
end

function Connection:next_packet()
  check_self(self)
  local link = self.private_link
  local task = tasks.waiter(link)
  if not self.private_is_open then error(faults.stop("disconnected", "the connection has ended")) end
  if self.private_step then error("another hook is already waiting for this connection's next packet", 0) end
  self.private_step = steps.begin(link, task, nil, function()
    self.private_step = nil
    return "timeout", ("no packet came from %s within %g s"):format(self.url, settings.timeout)
  end)
  return tasks.wait()
end

--- Sends on the bot's main connection. While the bot is between two, it keeps the packet for the next.
---@param link swarm.Link
---@param method "send"|"write"
function connections.send_on_main(link, method, bytes, options)
  local main = link.bot.connection
  if main and main.private_is_open then return Connection[method](main, bytes, options) end
  faults.expect(bytes, "string", method == "send" and "a packet" or "what is written")
  if link.stage == "closed" then return end
  if not main then error("the bot has no connection yet: open one with bot:connect", 0) end
  link.held = link.held or {}
  if #link.held == MOST_HELD then error(("the bot has sent %d packets with no connection"):format(MOST_HELD), 0) end
  link.held[#link.held + 1] = { method, bytes, options }
end

local function send_held(bot, held)
  for _, packet in ipairs(held) do bot[packet[1]](bot, packet[2], packet[3]) end
end

--- The hook that opened it goes first, so that its greeting comes before any packet that was kept.
---@param connection swarm.OpenConnection
function events.opened(connection)
  local link, step = connection.private_link, take_step(connection)
  connection.private_is_open = true
  if transports.has_handshake(connection.scheme) then steps.answered(step) else steps.untimed(step) end
  tasks.run_ready(visits.advance)
  local held = link.held
  if not held or link.bot.connection ~= connection then return end
  link.held = nil
  faults.call(send_held, link.bot, held)
end

--- The rest of the stream cannot be cut into packets.
---@param connection swarm.OpenConnection
---@param kind string
---@param message string
local function lose_framing(connection, kind, message)
  natives.error(kind, message)
  local bot = connection.private_link.bot
  if bot.connection == connection then bot:close() else connection:close() end
end

---@param connection swarm.OpenConnection
---@param packet string
---@param channel integer
local function deliver(connection, packet, channel)
  local link, step = connection.private_link, take_step(connection)
  if packets.watches then packets.note(link, connection.url, packet, false) end
  local hook = connection.private_options.receive or settings.adapter.receive
  if step then
    steps.answered(step, nil, packet, channel)
  elseif hook then
    tasks.run(link, tasks.record_fault, hook, packet, connection, channel)
  end
  tasks.run_ready(visits.advance)
end

--- Calls one of the framing's functions. Nothing but false if it raised an error.
---@param connection swarm.OpenConnection
---@param step function
local function frame(connection, step, ...)
  local ok, first, second = xpcall(step, faults.locate, ...)
  if ok then return true, first, second end
  local kind, message = faults.describe(step, first)
  local is_ours = step == connection.private_framer.split and not connection.private_framer.is_own
  lose_framing(connection, is_ours and "framing" or kind, message)
  return false
end

---@param connection swarm.OpenConnection
---@param bytes string
---@param channel integer
function events.received(connection, bytes, channel)
  local framer, link = connection.private_framer, connection.private_link
  if not framer.split then return deliver(connection, bytes, channel) end
  local position, ok = 1, true
  if framer.decrypt then ok, bytes = frame(connection, framer.decrypt, bytes, link.bot, connection) end
  if not ok then return end
  bytes = connection.private_unread .. bytes
  while position <= #bytes do
    if not connection.private_is_open or link.stage == "closed" then return end
    local is_cut, packet, after = frame(connection, framer.split, bytes, position, link.bot, connection)
    if not is_cut then return end
    if packet == nil then break end
    if type(after) ~= "number" or after <= position then
      return lose_framing(connection, "adapter_fault",
        faults.within(framer.split, "'split' must return a packet and the position after it"))
    end
    position = after
    deliver(connection, packet, channel)
  end
  connection.private_unread = bytes:sub(position)
  if #connection.private_unread <= framer.limit + HEADER_ALLOWANCE then return end
  lose_framing(connection, "framing", ("no packet ends within the framing's 'limit' of %d bytes"):format(framer.limit))
end

---@param connection swarm.OpenConnection
---@param kind string
---@param detail string
function events.ended(connection, kind, detail)
  if connection.private_is_open then
    connection:close()
    return visits.connection_lost(connection, kind, detail)
  end
  sockets.close(connection)
  steps.lost(fail_to_open(connection), kind, detail)
end

--- The adapter's own framing is for streams. Where each message is a packet, a framing must be asked for.
---@param url table
---@param framing table?
---@return swarm.Framer
local function framer_for(url, framing)
  if not framing then return transports.is_stream(url.scheme) and settings.framer or make_framer(nil) end
  framers[framing] = framers[framing] or make_framer(framing)
  return framers[framing]
end

---@param link swarm.Link
---@param text string?
---@param options table?
---@return swarm.OpenConnection
local function start_opening(link, text, options)
  options = options or {}
  faults.expect(options, "table", "a connection's options")
  local url = urls.parse(text or settings.target.url, "ws", options.query)
  local native = transports.native_options(url.scheme, options)
  native.headers = urls.add_headers(options.headers, cookies.headers_for(link, url.host))
  local connection = setmetatable({
    url = urls.shown(url), scheme = url.scheme, name = options.name or url.scheme, state = {},
    private_link = link, private_events = events, private_options = options, private_unread = "",
    private_framer = framer_for(url, options.framing), private_is_open = false,
  }, Connection)
  local task = tasks.waiter(link)
  sockets.open(connection, url, native)
  connection.private_step = steps.begin(link, task, connection.name .. "_connect", function()
    fail_to_open(connection)
    return sockets.stop_opening(connection)
  end)
  return connection
end

--- Opens a connection and waits for it. It becomes the main one if the bot has none, or if it `replaces` that.
---@param link swarm.Link
---@param text string?
---@param options table?
---@param replaces boolean
---@return swarm.OpenConnection
function connections.open(link, text, options, replaces)
  local connection, bot = start_opening(link, text, options), link.bot
  local main = bot.connection
  if main and main.private_id and replaces then
    main.private_last_action = link.last_id
    link.left_behind = link.left_behind or {}
    link.left_behind[main] = true
  elseif main and not main.private_id then
    actions.abandon_long(link, link.last_id)
  end
  if replaces or not (main and main.private_id) then bot.connection, link.is_cut_off = connection, false end
  tasks.wait()
  local hook = connection.private_options.connect or settings.adapter.connect
  if hook then faults.call_within_hook(hook, bot, connection) end
  return connection
end

return connections
