-- The leaves of trees/hunt/hunt-lua.json.

brainyard.task("HuntScared", {
  doc = "Succeeds if `hp` is below a level, unless the agent's `mood` is brave.",
  args = { { name = "below", type = "float" } },
  ---@param args { below: number }
  run = function(bb, args)
    return bb:get("hp") < args.below and bb:get("mood") ~= "brave"
  end,
})

brainyard.task("HuntNear", {
  doc = "Succeeds if the `target` is within a range.",
  args = { { name = "within", type = "float" } },
  ---@param args { within: number }
  run = function(bb, args)
    local here, there = bb:get("pos"), bb:entity(bb:get("target"), "pos")
    if not here or not there then return false end
    local x, y, z = here[1] - there[1], here[2] - there[2], here[3] - there[3]
    return math.sqrt(x * x + y * y + z * z) <= args.within
  end,
})

brainyard.task("HuntFlee", {
  doc = "Runs from the target.",
  run = function(bb)
    bb:emit("flee", { from = bb:entity(bb:get("target"), "pos") })
    return true
  end,
})

brainyard.task("HuntAttack", {
  doc = "Bites the target.",
  run = function(bb)
    bb:emit("attack", { target = bb:get("target"), skill = "bite" })
    return true
  end,
})

brainyard.task("HuntChase", {
  doc = "Runs after the target.",
  run = function(bb)
    bb:emit("chase", { target = bb:get("target"), speed = 3 })
    return true
  end,
})

brainyard.task("HuntWander", {
  doc = "Strolls about.",
  run = function(bb)
    bb:emit("wander", { around = bb:get("pos") })
    return true
  end,
})
