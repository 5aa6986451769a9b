-- bot:http(): a request that reads like a blocking call, and is timed as an action.
local codecs = require "swarm.codecs"
local cookies = require "swarm.cookies"
local faults = require "swarm.faults"
local natives = require "swarm.natives"
local packets = require "swarm.packets"
local schedule = require "swarm.schedule"
local settings = require "swarm.settings"
local sockets = require "swarm.sockets"
local steps = require "swarm.steps"
local tasks = require "swarm.tasks"
local urls = require "swarm.urls"

local REQUEST_FIELDS = {
  url = "string", name = "string", method = "string", query = "table", headers = "table", body = "string",
  json = "table", form = "table", expect = "table", server_name = "string",
}
local MOST_ANSWER_BYTES = 16 * 2 ^ 20
local MOST_REDIRECTS = 5
-- Longer than the pauses of a login, and short enough that bots do not keep a second descriptor as they play.
local IDLE_SECONDS = 4

---@class swarm.Call
---@field step swarm.Step
---@field socket swarm.HttpSocket
---@field url table
---@field method string
---@field headers string[][]
---@field body string
---@field expect table<integer, true>
---@field server_name string?
---@field redirects integer

---@class swarm.HttpSocket: swarm.Socket
---@field origin string
---@field call swarm.Call?
---@field is_open boolean
---@field idle_since number? From the end of one answer until the start of the next.

local events = {}

local Response = {}
Response.__index = Response

function Response:json()
  return (package.loaded.swarm.from_json(self.body))
end

---@param socket swarm.HttpSocket
function events.opened(socket)
  local call, link = socket.call, socket.private_link
  local headers = cookies.headers_for(link, call.url.host)
  for _, header in ipairs(call.headers) do headers[#headers + 1] = header end
  socket.is_open = true
  natives.ask(socket.private_id, call.method, call.url.path, headers, call.body)
  if packets.watches then packets.note(link, call.method .. " " .. urls.shown(call.url), call.body, true) end
end

---@param socket swarm.HttpSocket
function events.received(socket)
  socket.idle_since = nil
end

---@param link swarm.Link
---@param call swarm.Call
local function dispatch(link, call)
  local origin = call.url.scheme .. call.url.address .. " " .. (call.server_name or "")
  for socket in pairs(link.sockets) do
    if socket.origin == origin and not socket.call then
      socket.call, call.socket = call, socket
      return events.opened(socket)
    end
  end
  call.socket = { private_link = link, private_events = events, origin = origin, call = call, is_open = false }
  sockets.open(call.socket, call.url, { limit = MOST_ANSWER_BYTES, server_name = call.server_name })
end

local function close_if_idle(appointment)
  local socket = appointment.socket
  if not socket.call and socket.idle_since == appointment.since then sockets.close(socket) end
end

--- Points the call at where the server sends it. The adapter's headers may hold secrets, and stay behind.
---@param call swarm.Call
---@param status integer
---@param location string
---@return boolean follows
local function redirect(call, status, location)
  local from = call.url
  if location:sub(1, 2) == "//" then location = from.scheme .. ":" .. location end
  if not location:find("^%a+://") then
    local folder = location:sub(1, 1) == "/" and "" or from.path:match("^[^?]*/") or "/"
    location = from.scheme .. "://" .. from.address .. folder .. location
  end
  local ok, url = pcall(natives.parse_url, location)
  if not ok or url.scheme:sub(1, 4) ~= "http" or call.redirects == MOST_REDIRECTS then return false end
  if url.scheme ~= from.scheme or url.address ~= from.address then call.headers, call.server_name = {}, nil end
  if status < 307 and call.method ~= "HEAD" then call.method, call.body = "GET", "" end
  call.url, call.redirects = url, call.redirects + 1
  return true
end

--- A 4xx is the game saying no. Any other status that was not expected is the game going wrong.
---@param call swarm.Call
---@param response table
local function finish(call, response)
  local status, name, stop = response.status, call.step.name, nil
  if status >= 300 and not call.expect[status] then
    local is_refusal = status >= 400 and status < 500
    local detail = ("%s %s was answered with status %d"):format(call.method, urls.shown(call.url), status)
    stop = faults.stop(is_refusal and "failed" or "http_status", detail)
    stop.response = response
    if is_refusal then natives.failed(name) else natives.error(stop.kind, detail, name) end
  end
  steps.answered(call.step, stop, response)
end

---@param socket swarm.HttpSocket
---@param status integer
---@param fields string[][]
---@param body string
---@param keeps_alive boolean
function events.answered(socket, status, fields, body, keeps_alive)
  local call, link, headers = socket.call, socket.private_link, {}
  socket.call, socket.idle_since = nil, natives.now()
  if keeps_alive then
    local since = socket.idle_since
    schedule.add { at = since + IDLE_SECONDS, run = close_if_idle, socket = socket, since = since }
  else
    sockets.close(socket)
  end
  for _, field in ipairs(fields) do
    local name, value = field[1]:lower(), field[2]
    headers[name] = headers[name] and headers[name] .. ", " .. value or value
    if name == "set-cookie" then cookies.keep(link, call.url.host, value) end
  end
  if packets.watches then packets.note(link, status .. " " .. urls.shown(call.url), body, false) end
  local is_moved = status > 300 and status < 400 and headers.location and not call.expect[status]
  if is_moved and redirect(call, status, headers.location) and pcall(dispatch, link, call) then return end
  finish(call, setmetatable({ status = status, headers = headers, body = body }, Response))
end

--- A server may close an idle connection just as it is used again. As in a browser, the request is then repeated.
---@param socket swarm.HttpSocket
function events.ended(socket, kind, detail)
  local call = socket.call
  sockets.close(socket)
  if not call then return end
  if kind == "disconnected" and socket.idle_since then return dispatch(socket.private_link, call) end
  steps.lost(call.step, kind, urls.shown(call.url) .. ": " .. detail)
end

---@param request table
---@return string body
---@return string[][] headers
local function body_of(request)
  if (request.body and 1 or 0) + (request.json and 1 or 0) + (request.form and 1 or 0) > 1 then
    error("a request takes one of 'body', 'json' and 'form'", 0)
  end
  if request.form then
    return urls.encode_fields(request.form), { { "Content-Type", "application/x-www-form-urlencoded" } }
  end
  if not request.json then return request.body or "", {} end
  -- An API that takes an empty body of JSON wants an object.
  local json = next(request.json) and package.loaded.swarm.to_json(request.json) or codecs.to_json(codecs.map())
  return json, { { "Content-Type", "application/json" } }
end

---@param request table
---@return swarm.Call
local function make_call(request)
  faults.check_fields(request, "a request", REQUEST_FIELDS)
  local url = urls.parse(request.url, "http", request.query)
  if url.scheme:sub(1, 4) ~= "http" then error("a request's URL must start with http://, https:// or /", 0) end
  local body, headers = body_of(request)
  local method = (request.method or (request.body or request.json or request.form) and "POST" or "GET"):upper()
  if not method:find("^%u+$") then error("a request's 'method' must be a word, such as PUT", 0) end
  local expect = {}
  for _, status in ipairs(request.expect or {}) do expect[status] = true end
  return {
    url = url, method = method, headers = urls.add_headers(request.headers, headers), body = body, expect = expect,
    server_name = request.server_name, redirects = 0,
  }
end

---@param link swarm.Link
---@param request table|string
---@return table response
return function(link, request)
  if type(request) == "string" then request = { url = request } end
  faults.expect(request, "table", "a request")
  local call, task = make_call(request), tasks.waiter(link)
  local name = request.name or call.method .. " " .. call.url.path:match("^[^?]*")
  dispatch(link, call)
  call.step = steps.begin(link, task, name, function()
    if not call.socket.is_open then return sockets.stop_opening(call.socket) end
    sockets.close(call.socket)
    return "timeout", ("%s had no answer within %g s"):format(name, settings.timeout)
  end)
  return tasks.wait()
end
