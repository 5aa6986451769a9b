-- Tasks for the random trees. reference/script_twins.cpp does the same in C++.

local function halt(bb)
  bb:emit("halt")
end

brainyard.task("LuaBelow", function(bb, args)
  local a = bb:get("a")
  return type(a) == "number" and a < args.limit
end)

brainyard.task("LuaRoll", {
  input = { "value" },
  output = { "copy" },
  run = function(bb, _, value)
    local face = math.floor(bb:random() * 6)
    if face == 0 then error("the die fell off the table") end
    bb:set("n", face)
    return true, value
  end,
})

brainyard.task("LuaStroll", {
  args = { { name = "strides", type = "int" } },
  run = function(bb, args)
    local memory = bb:memory()
    memory.count = (memory.count or 0) + 1
    bb:emit("stride", { count = memory.count })
    return memory.count < args.strides and "running" or "success"
  end,
  abort = halt,
})

brainyard.task("LuaFetch", {
  input = { "what" },
  output = { "found" },
  run = function(bb, _, what)
    local memory = bb:memory()
    memory.command = memory.command or bb:request("fetch", { what = what })
    local status, found = bb:result(memory.command)
    if status == "running" then return "waiting" end
    return status, found
  end,
  abort = halt,
})

brainyard.task("LuaHunt", function(bb)
  bb:emit("hunt", { from = bb:get("pos"), mood = bb:get("mood"), prey = bb:get("prey"), skill = "bite" })
  return true
end)
