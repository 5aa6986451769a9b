-- The Lua leaves of the raid workload. tests/oracle/src/bench_tasks.ts has the same ones for the npm peer.

brainyard.task("PickTarget", {
  doc = "Outputs the nearby entity that is cheapest to reach and bring down.",
  input = { "nearby" },
  output = { "target" },
  ---@param bb Blackboard
  ---@param nearby Id[]
  run = function(bb, _, nearby)
    local place = bb:get("place")
    local best, least = nil, math.huge
    for _, id in ipairs(nearby) do
      local cost = bb:entity(id, "hp") + 2 * math.abs(bb:entity(id, "place") - place)
      if cost < least then
        best, least = id, cost
      end
    end
    return true, best
  end,
})

brainyard.task("PickWounded", {
  doc = "Outputs the first nearby entity whose `hp` is below a level, or fails.",
  args = { { name = "below", type = "float" } },
  input = { "nearby" },
  output = { "ally" },
  ---@param bb Blackboard
  ---@param args { below: number }
  ---@param nearby Id[]
  run = function(bb, args, nearby)
    for _, id in ipairs(nearby) do
      if bb:entity(id, "hp") < args.below then return true, id end
    end
    return false
  end,
})

brainyard.task("TargetWeak", {
  doc = "Succeeds if the target's `hp` is below a level.",
  args = { { name = "below", type = "float" } },
  input = { "target" },
  ---@param args { below: number }
  run = function(bb, args, target)
    return bb:entity(target, "hp") < args.below
  end,
})

brainyard.task("InRange", {
  doc = "Succeeds if `dist` is within the agent's `range` and some slack.",
  args = { { name = "slack", type = "float" } },
  ---@param args { slack: number }
  run = function(bb, args)
    return bb:get("dist") <= bb:get("range") + args.slack
  end,
})

brainyard.task("Outnumbered", function(bb)
  return bb:get("enemies") > bb:get("allies") + bb:get("courage")
end)

brainyard.task("Spend", {
  doc = "Takes an amount from a variable, or fails if it holds less.",
  args = { { name = "key", type = "string" }, { name = "amount", type = "float" } },
  ---@param args { key: string, amount: number }
  run = function(bb, args)
    local left = bb:get(args.key) - args.amount
    if left < 0 then return false end
    bb:set(args.key, left)
    return true
  end,
})

brainyard.task("Strike", {
  doc = "Sends a blow or spell, stronger with `level` and `combo`.",
  args = { { name = "action", type = "string" }, { name = "power", type = "float" } },
  input = { "target" },
  ---@param args { action: string, power: number }
  run = function(bb, args, target)
    bb:emit(args.action, { target = target, power = args.power * bb:get("level") + bb:get("combo") })
    return true
  end,
})

brainyard.task("Steer", {
  doc = "Outputs the way from the agent's `place` towards its `home`.",
  output = { "heading" },
  ---@param bb Blackboard
  run = function(bb)
    return true, math.max(-10, math.min(10, bb:get("home") - bb:get("place")))
  end,
})
