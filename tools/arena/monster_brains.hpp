// The monsters' link to brainyard, through the C++ client: what they perceive, and how their commands are
// obeyed.
#pragma once

#include "brainyard/client.hpp"
#include "tools/arena/game.hpp"

namespace brainyard::arena {

using CommandTally = std::map<std::string, std::uint64_t, std::less<>>;  // By action.

class MonsterBrains {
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
  void obey(const game::Command& command);
  Outcome start(Body& monster, const game::Command& command);

  Game& game_;
  game::World world_;
  CommandTally commands_;
};

}  // namespace brainyard::arena
