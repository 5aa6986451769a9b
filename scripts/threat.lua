-- A threat table: the variable `threat` maps each enemy's entity id to the harm that it has done.
-- It is kept for trees that use the installed copy. New ones have AddThreat and ChooseVictim: see docs/encounters.md.

--- The table, with the queued `damaged` events ({from, amount}) and `help` events (an enemy's id) added.
---@param bb Blackboard
---@return table<Id, number>
local function threat_after_events(bb)
  local threat = bb:get("threat", {})
  for _, blow in ipairs(bb:events("damaged")) do
    threat[blow.from] = (threat[blow.from] or 0) + blow.amount
  end
  for _, enemy in ipairs(bb:events("help")) do
    threat[enemy] = threat[enemy] or 0
  end
  return threat
end

brainyard.task("PickByThreat", {
  doc = "Keeps the threat table and outputs the enemy to attack. Fails when no enemy is left.",
  args = {
    { name = "lead", type = "float", default = 1.1, desc = "Times the current target's threat that takes over" },
  },
  input = { "current?" },
  output = { "target" },
  ---@param bb Blackboard
  ---@param args { lead: number }
  ---@param current Id?
  ---@return boolean, Id?
  run = function(bb, args, current)
    local present, greatest = {}, nil
    for enemy, harm in pairs(threat_after_events(bb)) do
      if bb:entity(enemy, "pos") then
        present[enemy] = harm
        if not greatest or harm > present[greatest] then greatest = enemy end
      end
    end
    bb:set("threat", greatest and present)
    -- Without the lead, two equal attackers would have it running back and forth between them.
    if present[current] and present[greatest] <= present[current] * args.lead then return true, current end
    return greatest ~= nil, greatest
  end,
})

brainyard.task("ForgetThreat", {
  doc = "Empties the threat table, and drops the blows and calls that it has not yet counted.",
  ---@param bb Blackboard
  ---@return boolean
  run = function(bb)
    bb:events("damaged")
    bb:events("help")
    bb:set("threat", nil)
    return true
  end,
})
