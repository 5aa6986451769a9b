-- Takes down the packets of bots that somebody is watching, with what the codecs made of them.
local codecs = require "swarm.codecs"
local faults = require "swarm.faults"
local natives = require "swarm.natives"
local settings = require "swarm.settings"

local packets = {}

--- When each watch ends, by the bot's id. It is nil while there is none, so that the rest costs nothing.
---@type table<integer, number>?
packets.watches = nil

local pending = {}
local encoded = {} -- Since the last packet was sent.
local receiving -- The entry of the packet that a hook is reading.

local function as_text(value)
  local ok, text = pcall(codecs.to_json, value)
  return ok and text or tostring(value)
end

function packets.note_encoded(...)
  for index = 1, select("#", ...) do encoded[#encoded + 1] = as_text((select(index, ...))) end
end

function packets.note_decoded(value)
  if receiving then table.insert(receiving.parts, as_text(value)) end
end

--- Call it only while `packets.watches` is set.
---@param link swarm.Link
---@param url string
---@param bytes string
---@param is_sent boolean
function packets.note(link, url, bytes, is_sent)
  local entry
  if packets.watches[link.id] then
    entry = { id = link.id, time = natives.now(), is_sent = is_sent, url = url, bytes = bytes, parts = {} }
    pending[#pending + 1] = entry
    local describe = settings.adapter.describe
    local words = describe and faults.call(describe, link.bot, bytes, is_sent and "sent" or "received")
    entry.words = words and (type(words) == "string" and words or as_text(words))
    if is_sent then entry.parts = encoded end
  end
  if is_sent then encoded = {} else receiving = entry end
end

---@param id integer
---@param seconds number
function packets.watch(id, seconds)
  packets.watches = packets.watches or {}
  packets.watches[id] = natives.now() + seconds
end

--- Hands over what the hooks have finished with.
function packets.flush()
  for _, entry in ipairs(pending) do
    natives.note_packet(entry.id, entry.time, entry.is_sent, entry.url, entry.bytes,
      entry.words or table.concat(entry.parts, " "))
  end
  pending, encoded, receiving = {}, {}, nil
  local now = natives.now()
  for id, ends in pairs(packets.watches) do
    if ends < now then packets.watches[id] = nil end
  end
  if not next(packets.watches) then packets.watches = nil end
end

return packets
