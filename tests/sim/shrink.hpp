// Cuts a failing scenario down to one that a person can read.
#pragma once

#include <functional>
#include <optional>

#include "tests/sim/scenario.hpp"

namespace brainyard::sim {

// What went wrong, if anything did. It may throw on a scenario whose files do not load.
using Check = std::function<std::optional<std::string>(const Scenario&)>;

// The seed, and the limits, trees and failure of the smallest scenario found that still fails.
std::string shrink_and_describe(Scenario failing, const Check& check);

}  // namespace brainyard::sim
