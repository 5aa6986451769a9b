// Puts a random scenario among things that step, jump, change and vanish, and replaces some of its nodes by
// ones that search, sense and measure.
#pragma once

#include "tests/sim/scenario.hpp"

namespace brainyard::sim {

// `scale.agents` agents get positions, and their ids are `apart` from each other.
void add_space(Scenario& scenario, Scale scale, std::size_t apart = 1);

}  // namespace brainyard::sim
