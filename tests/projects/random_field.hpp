// What games with a map send, and trees that use it: positions, 64-bit ids, repeated strings and entities.
#pragma once

#include "core/engine/tick_input.hpp"
#include "tests/sim/scenario.hpp"

namespace brainyard::sim {

// Gives every agent `pos`, `hp`, `team`, `kind` and `foe`, and adds entities, agents with 64-bit ids and the
// tree `hunter`.
void add_field(Dice& dice, Scale scale, bool careless, Scenario& scenario);

// Makes its positions and large ids views, and lets its strings become lasting ones, as the codecs do.
void unbox(TickInput& input);

}  // namespace brainyard::sim
