// The hunt workload's input, and the same brain written by hand inside a game.
#pragma once

#include <array>

#include "core/engine/tick_input.hpp"
#include "tests/bench/common/measure.hpp"

namespace brainyard::bench {

constexpr std::size_t kHuntPlayers = 1000;
constexpr std::array<std::string_view, 3> kHuntMoods = {"brave", "calm", "afraid"};

// Agents and players are numbered from 0, and ticks from 1.
AgentId hunter_id(std::size_t agent);
EntityId player_id(std::size_t player);
std::size_t target_of(std::size_t agent);
std::array<float, 3> player_position(std::size_t player, TickNumber tick);

struct Sighting {
  std::uint32_t agent;
  std::array<float, 3> pos;
  float hp;
  std::uint32_t mood;
};
// In the order in which the game sends them.
std::vector<Sighting> hunt_sightings(std::size_t agents, TickNumber tick);

// For time 0. With no perception yet, each agent wanders once, which is no part of the answer.
TickInput hunt_spawn_input(std::size_t agents, std::string_view tree);
// As a codec would give it.
TickInput hunt_input(std::size_t agents, TickNumber tick);

class Hunt {
 public:
  // Works out the right answer.
  Hunt(std::size_t agents, std::size_t ticks);
  // 10,000 agents for 300 ticks, whose right answer is known beforehand.
  static Hunt standard(const Options& options);

  // Plays every tick with pointers and plain ifs, and returns the nanoseconds of one agent-tick.
  double time_hand_written() const;

  std::size_t agents() const { return agents_; }
  std::size_t ticks() const { return ticks_; }
  double agent_ticks() const { return static_cast<double>(agents_ * ticks_); }
  const Counts& right_answer() const { return right_answer_; }

 private:
  double play_hand_written(Counts& counts) const;

  std::size_t agents_;
  std::size_t ticks_;
  Counts right_answer_;
};

}  // namespace brainyard::bench
