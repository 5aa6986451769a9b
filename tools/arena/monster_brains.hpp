// The monsters' link to brainyard, through the C++ client and generated code: what they perceive, and how
// their commands are obeyed.
#pragma once

#include "brainyard/client.hpp"
#include "tools/arena/brains.hpp"
#include "tools/arena/game.hpp"

namespace brainyard::arena {

using CommandTally = std::map<std::string, std::uint64_t, std::less<>>;  // By action.

class MonsterBrains : private brains::Handlers {
 public:
  MonsterBrains(Game& game, std::string_view world_name, const game::Options& options);
  MonsterBrains(const MonsterBrains&) = delete;

  // Takes notes for the next tick of world(), which is the caller's to send and to poll.
  void perceive(std::span<const Happening> happenings);

  game::World& world() { return world_; }
  const CommandTally& commands() const { return commands_; }

 private:
  void describe_map();
  void hear(const Happening& happening);

  void on_wander(const brains::WanderCommand& command) override;
  void on_move_to(const brains::MoveToCommand& command) override;
  void on_flee(const brains::FleeCommand& command) override;
  void on_attack(const brains::AttackCommand& command) override;
  void cancelled(game::AgentId agent, game::CommandId id) override;
  // start(monster) begins the action, and gives its outcome.
  template <class AnyCommand, class Start>
  void obey(std::string_view action, const AnyCommand& command, Start start);
  BodyId target_of(const Body& monster, std::optional<BodyId> given) const;

  Game& game_;
  game::World world_;
  brains::TypedWorld typed_{world_};
  CommandTally commands_;
};

}  // namespace brainyard::arena
