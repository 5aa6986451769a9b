// Plays the game's side of one world, in text:
//   Game game = Game::with_agent("Sequence[walk!, sit]");
//   EXPECT_EQ(game.tick(), "walk#1");
//   EXPECT_EQ(game.tick("{results: [{agent: 1, id: 1, status: 'success'}]}"), "sit");
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/engine/world.hpp"
#include "tests/support/files.hpp"
#include "tests/support/notation.hpp"

namespace brainyard::test {

// Throws std::runtime_error, with the diagnostics, if the files have errors.
std::shared_ptr<const Library> library_of(const Files& files, const LoadOptions& options = {});

// Errors and warnings, one a line.
std::string load_problems(const Files& files, const LoadOptions& options = {});

class Game {
 public:
  explicit Game(const Files& files, const LoadOptions& options = {}, std::uint64_t seed = 1);

  // The first tick spawns agent 1 on the tree "t", given as for tree_file().
  static Game with_agent(std::string_view notation, Files other_files = {}, const LoadOptions& options = {});

  // `changes` is as for value_of(), and its time defaults to the tick's number. Returns outcome_text().
  std::string tick(std::string_view changes = "{}");
  // Ticks that do only one thing, to agent 1.
  std::string set(std::string_view vars);
  std::string answer(CommandId id, bool success = true, std::string_view values = "null");
  std::string event(std::string_view name, std::string_view data = "null");
  // Ticks with no changes; their outcomes are joined by "|".
  std::string idle(int ticks);

  // As JSON. Both throw std::out_of_range if there is no such agent.
  std::string vars(AgentId agent = 1) const;
  std::string running(AgentId agent = 1) const;

  // Of the last tick, one a line.
  std::string error_messages() const;
  std::string log() const;

  // False if the world refuses the version.
  bool reload(const Files& files);
  // Replaces the world with one restored from its snapshot. Throws std::runtime_error if that fails.
  void restart();

  World& world() { return world_; }
  const TickOutput& output() const { return output_; }

 private:
  AgentDetails details(AgentId agent) const;

  LoadOptions options_;
  World world_;
  Workspace workspace_;
  TickOutput output_;
  bool spawn_pending_ = false;
};

}  // namespace brainyard::test
