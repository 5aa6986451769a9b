// Plays the game's part in a scenario, against a fresh world.
#pragma once

#include <functional>
#include <memory>

#include "server/scenario/judge.hpp"

namespace brainyard::scenario {

// Takes a line for each step, command, result, error and log line. May be empty.
using Trace = std::function<void(const std::string&)>;

struct PlayOptions {
  // A scenario with many seeds is played with only this one, and its means are not judged.
  std::optional<std::uint64_t> only_seed;
  std::shared_ptr<WorldProbe> probe;
  // Called before each tick, if it is set. It may throw, to end a run that has taken too long.
  std::function<void()> before_tick;
};

// Plays it with each of its seeds. Stops at the first step that goes otherwise than expected.
std::optional<Failure> play(const Scenario& scenario, const std::shared_ptr<const Library>& library,
                            Workspace& workspace, const Trace& trace, const PlayOptions& options = {});

}  // namespace brainyard::scenario
