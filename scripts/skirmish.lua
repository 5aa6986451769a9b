-- The leaves of trees/bench/skirmish-lua.json, which `brainyard swarm --workload skirmish-lua` plays.

brainyard.task("SkirmishWeak", {
  doc = "Succeeds if `hp` is below a level.",
  args = { { name = "below", type = "float" } },
  ---@param args { below: number }
  run = function(bb, args)
    return bb:get("hp") < args.below
  end,
})

brainyard.task("SkirmishNear", {
  doc = "Succeeds if `dist` is within a range.",
  args = { { name = "within", type = "float" } },
  ---@param args { within: number }
  run = function(bb, args)
    return bb:get("dist") <= args.within
  end,
})

brainyard.task("SkirmishAct", {
  doc = "Sends a command with no arguments.",
  args = { { name = "action", type = "string" } },
  ---@param args { action: string }
  run = function(bb, args)
    bb:emit(args.action)
    return true
  end,
})
