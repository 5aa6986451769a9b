brainyard.task("NextWaypoint", {
  doc = "Outputs the next place on a route, going round and round. Fails if there is no route.",
  input = { "route" },
  output = { "place" },
  ---@param route any[]?
  run = function(bb, _, route)
    if type(route) ~= "table" or #route == 0 then return false end
    local stop = bb:get("stop", 0) % #route + 1
    bb:set("stop", stop)
    return true, route[stop]
  end,
})
