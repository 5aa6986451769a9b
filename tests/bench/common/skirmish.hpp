// The skirmish workload's input, and the hand-written brain that every time is a multiple of.
#pragma once

#include "core/engine/tick_input.hpp"
#include "tests/bench/common/measure.hpp"

namespace brainyard::bench {

constexpr Micros kSecond = 1000000;

// Agents are numbered from 0, and ticks from 1.
TickInput spawn_input(std::size_t agents, std::string_view tree);
// Gives skirmish agents values that leave no wait running, so that the spawning tick changes no answer.
TickInput skirmish_spawn_input(std::size_t agents, std::string_view tree);
TickInput skirmish_input(std::size_t agents, TickNumber tick);

class Skirmish {
 public:
  // Works out all perception, and the right answer.
  Skirmish(std::size_t agents, std::size_t ticks);
  // 10,000 agents for 300 ticks, whose right answer is known beforehand.
  static Skirmish standard(const Options& options);

  // Plays every tick with plain ifs, and returns the nanoseconds of one agent-tick.
  double time_hand_written() const;

  std::size_t agents() const { return agents_; }
  double agent_ticks() const { return static_cast<double>(agents_ * inputs_.size()); }
  const std::vector<TickInput>& inputs() const { return inputs_; }
  const Counts& right_answer() const { return right_answer_; }

 private:
  double play_hand_written(Counts& counts) const;

  std::size_t agents_;
  std::vector<TickInput> inputs_;
  Counts right_answer_;
};

}  // namespace brainyard::bench
