// A whole project and a game for it, from one seed, and the check that it plays alike in every way.
#pragma once

#include <optional>
#include <string>

#include "tests/sim/scenario.hpp"

namespace brainyard::sim {

struct RandomProject {
  Scenario scenario;
  test::Files files;
};

RandomProject random_project(std::uint64_t seed);

struct Played {
  std::uint64_t ticks = 0;  // That were compared.
  std::uint64_t commands = 0;
  std::uint64_t faults = 0;
  std::uint64_t most_work = 0;      // In one tick.
  double longest_tick_seconds = 0;  // Of processor time, with the JIT on one thread.
};

// Plays it with the JIT on and off, on one thread and on two. Returns what went wrong.
std::optional<std::string> play(const RandomProject& project, Played& played);

}  // namespace brainyard::sim
