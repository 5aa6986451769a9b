-- The entities that bots see. A thread's bots share them, and one is forgotten when no bot sees it any more.
local natives = require "swarm.natives"

local sight = {}

---@type table<any, integer> How many bots see each.
local watchers = {}

---@param link swarm.Link
---@param id integer
---@param facts table
function sight.see(link, id, facts)
  natives.see(id, facts)
  link.seen = link.seen or {}
  if link.seen[id] then return end
  link.seen[id], watchers[id] = true, (watchers[id] or 0) + 1
end

---@param link swarm.Link
---@param id integer
function sight.forget(link, id)
  if not (link.seen and link.seen[id]) then return end
  link.seen[id], watchers[id] = nil, watchers[id] > 1 and watchers[id] - 1 or nil
  if not watchers[id] then natives.forget(id) end
end

---@param link swarm.Link
function sight.forget_all(link)
  for id in pairs(link.seen or {}) do sight.forget(link, id) end
end

return sight
