// The pack workload: the example wolf, in packs of five, fights parties of four players. The game sends
// positions, health, a blow to every fifth wolf in each tick, and the results of chases.
#pragma once

#include <array>
#include <vector>

#include "core/engine/tick_input.hpp"
#include "tests/bench/common/measure.hpp"

namespace brainyard::bench {

// What the game tells the wolves in one tick. Wolves and players are given by number.
struct PackTick {
  struct Blow {
    std::uint32_t wolf, player;
    double amount;
  };
  struct Result {
    std::uint32_t wolf;
    CommandId id;
    bool success;
  };

  std::vector<Blow> blows;
  std::vector<Result> results;
  std::vector<std::array<float, 3>> players, wolves;
  std::vector<float> hps;
};

class Pack {
 public:
  // The results depend on the commands, so this plays the hand-written wolves once to record the ticks.
  explicit Pack(const Options& options);

  std::size_t ticks() const { return ticks_.size(); }
  double agent_ticks() const { return static_cast<double>(ticks_.size() * wolves_); }
  const Counts& right_answer() const { return right_answer_; }

  // On the tree `mob/wolf`, at time 0.
  TickInput spawning() const;
  TickInput input(TickNumber tick) const;  // From 1.
  // The nanoseconds for an agent-tick.
  double time_hand_written() const;

 private:
  std::size_t wolves_;
  std::vector<PackTick> ticks_;
  Counts right_answer_;
};

}  // namespace brainyard::bench
