// Nodes that check again on every tick, and drop a running child when the answer changes.
#pragma once

#include "core/compile/node_builder.hpp"

namespace brainyard {

// For a leaf that asks the game: a word in which to keep its answer, which is set to 0 whenever the reactive
// nodes that would ask it again and again start afresh. Nothing if there are none.
std::optional<WordCell> claim_kept_result(NodeBuilder& builder);

}  // namespace brainyard
