// Plays the game's part in a scenario, against a fresh world.
#pragma once

#include <functional>
#include <memory>

#include "tools/scenario/judge.hpp"

namespace brainyard::scenario {

// Takes a line for each step, command, result, error and log line. May be empty.
using Trace = std::function<void(const std::string&)>;

// Stops at the first step that goes otherwise than expected.
std::optional<Failure> play(const Scenario& scenario, std::shared_ptr<const Library> library,
                            Workspace& workspace, const Trace& trace);

}  // namespace brainyard::scenario
