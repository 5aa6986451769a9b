local TypedWorld = require("brains")
local brainyard = require("brainyard")

local world = brainyard.world("forest")
local typed, game = TypedWorld.new(world), {}

function game.on_move_to(_, c) print(c.agent .. " runs at " .. c.target) end
function game.on_attack(_, c) print(c.agent .. " hits for " .. c.damage) end
function game.on_flee() end -- forget
function game.on_wander() end
function game.cancelled(_, agent) print(agent .. " stops") end

function game.on_mirror(_, c)
  typed:succeed_mirror(c.agent, c.id, {
    pos = c.pos, path = c.path, calm = c.mood == "very calm", class = c.class, u8840_u91cf = c.u8840_u91cf,
    bag = c.bag, id = c.id_, on = c.on, spare = c.spare,
  })
  typed:emit_hit(c.agent, { from = c.id_, how = "soft" })
end

typed:handle(game)
world:spawn(7, "monster")
typed:set_hp(7, 100)
typed:set_target(7, 9)

world:spawn(8, "mirror")
typed:set_pos(8, { 1.5, 2 })
typed:set_path(8, { { 1, 2, 3 }, { 4, 5 } })
typed:set_mood(8, "very calm")
typed:set_class(8, "狼")
typed:set_u8840_u91cf(8, { -1, 2 })
typed:set_bag(8, { "key" })
typed:set_id(8, brainyard.integer("18446744073709551615"))
typed:overwrite_on(8, true)
typed:set_spare(8, true)
typed:clear_spare(8)
typed:set_shared_world_night(true)
typed:set_entity_team(9, "red")
typed:emit_wipe_to_all()

for frame = 0, 3 do
  typed:set_dist(7, 4 - frame)
  world:step(frame / 10)
end
