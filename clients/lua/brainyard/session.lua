-- Keeps one world open on a server: connects again, follows `moved`, and resends what the server lacks.
local Kept = require("brainyard.kept")
local decode = require("brainyard.decode")
local encode = require("brainyard.encode")
local fields = require("brainyard.fields")
local pieces = require("brainyard.pieces")

local bytes, number, REQUEST = encode.bytes, encode.number, fields.request
local SHORTEST_PAUSE, LONGEST_PAUSE = 0.05, 2
local MOST_TICKS_RESENT, MOST_BYTES_RESENT = 16, 2 ^ 20
local LONGEST_REPLY = 2 ^ 30 -- Also tells a JSON or HTTP peer from a frame.
local PASSING = { moved = true, draining = true, unavailable = true, unknown_world = true }

---One connection. No call but `wait` waits or yields.
---@class brainyard.Link
---@field send fun(self: brainyard.Link, bytes: string) Queues all of them, even before it is connected.
---Gives what has come, which may be "". At the end it gives nil, the cause, and true if TLS refused the server.
---@field receive fun(self: brainyard.Link): string?, string?, boolean?
---@field wait fun(self: brainyard.Link, seconds: number) Until there may be something to do.
---@field close fun(self: brainyard.Link)
---@field written? integer Bytes that have left, if it can tell.

---@class brainyard.Transport
---@field connector fun(tls?: brainyard.Tls): fun(host: string, port: integer, certified_host: string): brainyard.Link
---@field now fun(): number In seconds.
---@field sleep fun(seconds: number)

---@class brainyard.Request
---@field ref integer
---@field op string That field of a Request.
---@field after_tick integer
---@field done? fun(answer: any, failure?: brainyard.Notice)
---@field sent? boolean

---@class brainyard.Session
---@field connected boolean
---@field failure? brainyard.Notice
---@field notices brainyard.Notice[]
---@field requests brainyard.Request[] Those that have no answer yet.
---@field kept brainyard.Kept
---@field time number
---@field destroy_ref? integer The request to delete the world, while it has no answer.
---@field [string] any
local Session = {}
Session.__index = Session

---@param address any
---@return string? host, integer? port
local function split(address)
  local host, port = tostring(address):match("^%[?(..-)%]?:(%d+)$")
  port = tonumber(port or 0)
  return port >= 1 and port <= 65535 and host or nil, port
end

---@param world string
---@param options brainyard.Options With every default filled in.
---@return brainyard.Session
function Session.new(world, options)
  for _, address in ipairs(options.addresses) do
    if not split(address) then
      error(("the address '%s' is not HOST:PORT"):format(tostring(address)), 0)
    end
  end
  local self = setmetatable({ options = options, transport = options.transport, notices = {}, requests = {} }, Session)
  self.world, self.dial = bytes(REQUEST.world, world), options.transport.connector(options.tls)
  self.kept, self.time, self.turn, self.pause, self.last_ref, self.connected = Kept.new(0, 0), 0, 0, 0, 0, false
  function self.notify(code, message)
    self.notices[#self.notices + 1] = { code = code, message = message }
  end
  self:connect()
  return self
end

---@private
function Session:connect()
  local options = self.options
  self.following = self.moved_to ~= nil
  self.turn = self.following and self.turn or self.turn % #options.addresses + 1
  self.address, self.moved_to = self.moved_to or options.addresses[self.turn], nil
  local host, port = split(self.address)
  -- An address from `moved` must have a certificate for the host that led to it, unless that has been refused.
  self.link = self.dial(host, port, self.moved_has_own_name and host or (split(options.addresses[self.turn])))
  self.input, self.input_at, self.chunks, self.held, self.needed, self.partial = "", 1, {}, 0, 4, nil
  self.owed, self.owed_bytes, self.written = {}, 0, 0
  self.link:send("BRNY")
  self:write(bytes(REQUEST.hello, bytes(fields.hello.token, options.token or "")))
end

---Only after the welcome: a stalled server must not find an `open` on a connection that was given up.
---@private
function Session:open()
  local options, OPEN = self.options, fields.open
  local how = self.epoch and number(OPEN.epoch, self.epoch) .. number(OPEN.min_tick, self.kept.first - 1)
    or number(OPEN.fresh, not options.resume)
  self:write(self.world .. bytes(REQUEST.open, number(OPEN.seed, options.seed) .. how))
end

---@private
function Session:hang_up()
  if self.link then
    self.link:close()
  end
  self.link, self.connected = nil, false
  for _, request in ipairs(self.requests) do
    request.sent = false
  end
end

function Session:close()
  self:hang_up()
  self.closed = true
end

---@private
---@param cause string
function Session:retry(cause)
  local is_signpost = self.moved_to and not self.connected
  self:hang_up()
  self.retry_at = self.transport.now()
  if not is_signpost and not self.outage_reported then
    self.outage_reported = true
    self.notify("disconnected", self.address .. ": " .. cause)
  end
  if not self.moved_to then
    -- Spread out, so that the games of a failed server do not all come back at once. math.random is the game's.
    self.pause = math.min(math.max(2 * self.pause, SHORTEST_PAUSE), LONGEST_PAUSE)
    self.retry_at = self.retry_at + math.max(SHORTEST_PAUSE, self.pause * (1 - self.retry_at * 997 % 1 / 2))
  end
end

---@private
---@param code string
---@param message string
function Session:fail(code, message)
  self:close()
  self.notify(code, message)
  self.failure = self.notices[#self.notices]
end

---@private
---@param head string
---@param rest? string[] More of the same message.
function Session:write(head, rest)
  if not self.owed[1] then
    self.heard_at = self.transport.now()
  end
  rest = rest or {}
  local size = #head + pieces.size(rest)
  self.owed[#self.owed + 1], self.owed_bytes = size, self.owed_bytes + size
  self.link:send(encode.frame_head(size) .. head .. (rest[1] or ""))
  for index = 2, #rest do
    self.link:send(rest[index])
  end
end

---@private
function Session:flush()
  local index = 1
  while self.connected do
    local request = self.requests[index]
    -- Resending goes a stretch at a time, so that it takes little of any one frame.
    local is_ahead = self.next_to_write <= self.kept.answered
      and (#self.owed >= MOST_TICKS_RESENT or self.owed_bytes > MOST_BYTES_RESENT)
    if request and request.sent then
      index = index + 1
    elseif request and request.after_tick < self.next_to_write then
      request.sent = true
      self:write(bytes(REQUEST.ref, encode.value(request.ref)) .. self.world .. request.op)
    elseif self.next_to_write <= self.kept.last and not is_ahead then
      local head, changes = self.kept:request(self.next_to_write, self.has_bulk_forms)
      self:write(self.world .. head, changes)
      self.next_to_write = self.next_to_write + 1
    else
      return
    end
  end
end

---@param time number
---@param changes string[]
function Session:send_tick(time, changes)
  self.time = time
  self.kept:add(time, changes)
  self:flush()
end

---@param op integer Its field of Request.
---@param body string
---@param done? function
function Session:send_request(op, body, done)
  self.last_ref = self.last_ref + 1
  table.insert(self.requests, { ref = self.last_ref, op = bytes(op, body), after_tick = self.kept.last, done = done })
  self:flush()
end

---@private
---@return brainyard.Span?
function Session:next_frame()
  while self.link do
    if self.held >= self.needed then
      if self.chunks[1] then
        table.insert(self.chunks, 1, self.input:sub(self.input_at))
        self.input, self.input_at, self.chunks = table.concat(self.chunks), 1, {}
      end
      local a, b, c, d = self.input:byte(self.input_at, self.input_at + 3)
      local size = 4 + ((a * 256 + b) * 256 + c) * 256 + d
      if size > LONGEST_REPLY then
        return self:retry("the answer is not in brainyard's protocol")
      elseif self.held >= size then
        self.input_at, self.held, self.needed = self.input_at + size, self.held - size, 4
        return { bytes = self.input, first = self.input_at - size + 4, last = self.input_at - 1 }
      end
      self.needed = size
    end
    local chunk, cause, is_final = self.link:receive()
    if is_final and self.following then
      self.moved_has_own_name = not self.moved_has_own_name
      return self:retry(cause)
    elseif is_final then
      return self:fail("tls", self.address .. ": " .. cause)
    elseif not chunk then
      return self:retry(cause)
    elseif chunk == "" then
      return nil
    end
    self.chunks[#self.chunks + 1], self.held, self.heard_at = chunk, self.held + #chunk, self.transport.now()
  end
end

---@private
---@param reply brainyard.Reply
---@return boolean was_asked
function Session:accept_answer(reply)
  for index, request in ipairs(self.requests) do
    if request.ref == reply.ref then
      reply.request = table.remove(self.requests, index)
      return true
    end
  end
  return false
end

---@private
---@param reply brainyard.Reply
---@return boolean? is_for_game
function Session:accept_refusal(reply)
  local code, message = reply.body.code or "", reply.body.message or ""
  -- Only the answer to an `open` can tell whether another game has the world.
  if PASSING[code] or code == (self.connected and "not_owner" or "limit") then
    if code == "moved" and (self.connected or not self.following) and split(reply.body.address) then
      self.moved_to = reply.body.address
    end
    return self:retry(code .. ": " .. message)
  elseif code == "state_lost" and self.destroy_ref then
    -- The reply to the deleting was lost, and the world is gone: all is as it should be.
    reply.op, reply.ref = nil, self.destroy_ref
  end
  return self:accept_answer(reply) or self:fail(code, message)
end

---@private
---@param reply brainyard.Reply
---@return boolean? is_for_game
function Session:accept(reply)
  local body = reply.body
  self.owed_bytes = self.owed_bytes - (table.remove(self.owed, 1) or 0)
  if reply.op == "error" then
    return self:accept_refusal(reply)
  elseif reply.op == "commands" then
    local latest = self.connected and math.min(self.kept.answered + 1, self.next_to_write - 1)
    if not (latest and type(body.tick) == "number" and body.tick <= latest) then
      return self:retry("the server answered a tick out of turn")
    end
    self.pause = 0
    return self.kept:acknowledge(body, self.next_to_write, self.notify)
  elseif reply.op == "welcome" and not self.connected then
    self:open()
  elseif reply.op == "opened" and not self.connected then
    self.has_bulk_forms = body.has_bulk_forms
    if not self.epoch then
      self.kept, self.time = Kept.new(body.tick, self.options.buffer_bytes), body.time
    elseif body.tick < self.kept.first - 1 then
      return self:retry("the server opened the world before min_tick")
    end
    self.epoch, self.next_to_write = body.epoch, math.min(body.tick, self.kept.answered) + 1
    self.connected, self.outage_reported = true, false
    self.notify("connected", self.address)
  end
  return self:accept_answer(reply)
end

---Each tick's commands, once and in order, and the answers to requests. Nil if there is none now.
---@return brainyard.Reply?
function Session:next()
  if not self.link and not self.closed and self.transport.now() >= self.retry_at then
    self:connect()
  end
  for frame in self.next_frame, self do
    local is_valid, reply = pcall(decode.reply, frame, self.partial)
    if not is_valid then
      return self:retry(tostring(reply))
    end
    self.partial = reply.more and reply or nil
    if not reply.more and self:accept(reply) then
      return reply
    end
  end
  self:flush()
  if self.link and self.owed[1] then
    -- A server cannot answer before it has the whole request.
    if (self.link.written or 0) > self.written + 0x10000 then
      self.written, self.heard_at = self.link.written, self.transport.now()
    elseif self.transport.now() - self.heard_at > self.options.timeout then
      self:retry("no answer in time")
    end
  end
end

---@param seconds number
function Session:wait(seconds)
  if self.link then
    self.link:wait(seconds)
  else
    self.transport.sleep(math.max(0, math.min(seconds, self.retry_at - self.transport.now())))
  end
end

return Session
