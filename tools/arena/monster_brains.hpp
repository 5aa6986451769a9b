// The monsters' link to brainyard, through the C++ client and generated code: what they perceive, and how
// their commands are obeyed.
#pragma once

#include "brainyard/client.hpp"
#include "tools/arena/brains.hpp"
#include "tools/arena/game.hpp"
#include "tools/arena/senses.hpp"

namespace brainyard::arena {

using CommandTally = std::map<std::string, std::uint64_t, std::less<>>;  // By action.

class MonsterBrains : private brains::Handlers {
 public:
  MonsterBrains(Game& game, Senses senses, std::string_view world_name, const game::Options& options);
  MonsterBrains(const MonsterBrains&) = delete;

  // Takes notes for the next tick of world(), which is the caller's to send and to poll.
  void perceive(std::span<const Happening> happenings);

  game::World& world() { return world_; }
  const CommandTally& commands() const { return commands_; }

 private:
  // What the brains are told of a body in every tick. All go at once, as columns.
  struct Sight {
    std::uint64_t id;
    double hp;
    Point pos;
  };

  void describe_map();
  void spawn(const Body& monster);
  void hear(const Happening& happening);
  void send_bodies();
  void send_target_of(const Body& monster);

  void on_wander(const brains::WanderCommand& command) override;
  void on_move_to(const brains::MoveToCommand& command) override;
  void on_chase(const brains::ChaseCommand& command) override;
  void on_cast(const brains::CastCommand& command) override;
  void on_restore(const brains::RestoreCommand& command) override;
  void on_flee(const brains::FleeCommand& command) override;
  void on_attack(const brains::AttackCommand& command) override;
  void cancelled(game::AgentId agent, game::CommandId id) override;
  // start(monster) begins the action, and gives its outcome.
  template <class AnyCommand, class Start>
  void obey(std::string_view action, const AnyCommand& command, Start start);
  BodyId target_of(const Body& monster, std::optional<game::EntityId> given) const;
  std::uint64_t brains_id(BodyId body) const { return first_id_ + body; }
  // Null for an agent that is no monster's.
  Body* monster_of(game::AgentId agent) const;

  Game& game_;
  Senses senses_;
  std::uint64_t first_id_;
  game::World world_;
  brains::TypedWorld typed_{world_};
  CommandTally commands_;
  std::vector<Sight> sights_;
};

}  // namespace brainyard::arena
