import brains
from brainyard import World

world = World("forest")
typed = brains.TypedWorld(world)


class Game(brains.Handlers):
    def on_move_to(self, c: brains.MoveToCommand) -> None:
        print(c.agent, "runs at", c.target)

    def on_attack(self, c: brains.AttackCommand) -> None:
        print(c.agent, "hits for", c.damage)

    def on_flee(self, c: brains.FleeCommand) -> None:  # forget
        pass  # forget

    def on_wander(self, c: brains.WanderCommand) -> None:
        pass

    def cancelled(self, agent: int, id: int) -> None:
        print(agent, "stops")

    def on_mirror(self, c: brains.MirrorCommand) -> None:
        result = brains.MirrorResult(
            pos=c.pos, path=c.path, calm=c.mood == "very calm", class_=c.class_, u8840_u91cf=c.u8840_u91cf,
            bag=c.bag, id=c.id_, on=c.on, spare=c.spare,
        )
        typed.succeed_mirror(c.agent, c.id, result)
        typed.emit_hit(c.agent, brains.HitEvent(from_=c.id_, how="soft"))


typed.handle(Game())
world.spawn(7, "monster")
typed.set_hp(7, 100)
typed.set_target(7, 9)

world.spawn(8, "mirror")
typed.set_pos(8, (1.5, 2))
typed.set_path(8, [(1, 2, 3), (4, 5)])
typed.set_mood(8, "very calm")
typed.set_class(8, "狼")
typed.set_u8840_u91cf(8, [-1, 2])
typed.set_bag(8, {1: "key"})
typed.set_id(8, 2**64 - 1)
typed.overwrite_on(8, True)
typed.set_spare(8, True)
typed.clear_spare(8)
typed.set_shared_world_night(True)
typed.set_entity_team(9, "red")
typed.emit_wipe_to_all()

for frame in range(4):
    typed.set_dist(7, 4 - frame)
    world.step(frame / 10)
