#include <iostream>

#include "brains.hpp"

using namespace brains;

struct Game : Handlers {
  void on_move_to(const MoveToCommand& c) override {
    std::cout << c.agent << " runs at " << c.target << '\n';
  }
  void on_attack(const AttackCommand& c) override {
    std::cout << c.agent << " hits for " << c.damage << '\n';
  }
  void on_flee(const FleeCommand&) override {}  // forget
  void on_wander(const WanderCommand&) override {}
  void cancelled(std::uint64_t agent, std::uint64_t) override { std::cout << agent << " stops\n"; }

  void on_mirror(const MirrorCommand& c) override {
    const bool calm = c.mood == MirrorCommandMoodChoice::kVeryCalm;
    typed.succeed_mirror(c.agent, c.id,
                         {c.pos, c.path, calm, c.class_, c.u8840_u91cf, c.bag, c.id_, c.on, c.spare});
    typed.emit_hit(c.agent, {.from = c.id_, .how = HitEventHowChoice::kSoft});
  }

  brainyard::game::World world{"forest"};
  TypedWorld typed{world};
};

int main() {
  Game game;
  TypedWorld& typed = game.typed;
  typed.handle(game);
  game.world.spawn(7, "monster");
  typed.set_hp(7, 100);
  typed.set_target(7, 9);

  game.world.spawn(8, "mirror");
  typed.set_pos(8, {1.5, 2});
  typed.set_path(8, {{1, 2, 3}, {4, 5}});
  typed.set_mood(8, MoodChoice::kVeryCalm);
  typed.set_class(8, "狼");
  typed.set_u8840_u91cf(8, {-1, 2});
  typed.set_bag(8, Value::map({{1, "key"}}));
  typed.set_id(8, UINT64_MAX);
  typed.overwrite_on(8, true);
  typed.set_spare(8, true);
  typed.clear_spare(8);
  typed.set_shared_world_night(true);
  typed.set_entity_team(9, EntityTeamChoice::kRed);
  typed.emit_wipe_to_all();

  for (int frame = 0; frame < 4; ++frame) {
    typed.set_dist(7, 4 - frame);
    game.world.step(frame / 10.0);
  }
}
