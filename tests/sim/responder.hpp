// The game's answers to awaited commands: early, late, twice, and after their agent has gone.
#pragma once

#include <vector>

#include "core/engine/tick_output.hpp"
#include "tests/sim/scenario.hpp"

namespace brainyard::sim {

class Responder {
 public:
  explicit Responder(std::uint64_t seed) : seed_(seed) {}

  // The tick's changes with its `results`.
  Value complete(const ScriptedTick& tick);
  void observe(const TickOutput& output);

 private:
  struct Unanswered {
    AgentId agent;
    CommandId id;
  };

  std::uint64_t seed_;
  std::vector<Unanswered> unanswered_;
};

}  // namespace brainyard::sim
