-- Example tasks: one that reads the blackboard, one that awaits the game, and one that sends and forgets.

brainyard.task("GetHp", {
  doc = "Outputs the agent's hit points. Fails if the game has not sent them.",
  args = {},
  input = {},
  output = { "hp" },
  ---@param bb Blackboard
  run = function(bb)
    local hp = bb:get("hp")
    return hp ~= nil, hp
  end,
})

brainyard.task("MoveToTarget", {
  doc = "Asks the game to walk to the target, and ends as that command does. Fails without a target.",
  args = { { name = "speed", type = "float", default = 3, desc = "In the game's units a second." } },
  input = { "target" },
  output = {},
  ---@param bb Blackboard
  ---@param args { speed: number }
  ---@param target Id?
  run = function(bb, args, target)
    local memory = bb:memory()
    if not memory.command then
      if target == nil then return false end
      memory.command = bb:request("move_to", { target = target, speed = args.speed })
    end
    local status = bb:result(memory.command)
    return status == "running" and "waiting" or status
  end,
})

brainyard.task("Attack", {
  doc = "Hits the target. Fails without one.",
  args = { { name = "damage", type = "float", default = 10, desc = "Hit points to take." } },
  input = { "target" },
  output = {},
  ---@param bb Blackboard
  ---@param args { damage: number }
  ---@param target Id?
  run = function(bb, args, target)
    if target == nil then return false end
    bb:emit("attack", { target = target, damage = args.damage })
    return true
  end,
})
