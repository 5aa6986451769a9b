// ReactiveSequence and ReactiveSelector: they start from their first child on every tick.
#pragma once

#include "core/compile/node_builder.hpp"

namespace brainyard {

// Reactive nodes would send a game leaf's command again on every tick, so the leaf keeps its result in this
// word. The word is set to 0 when they start afresh. Empty if the leaf is under no reactive node.
std::optional<WordCell> claim_kept_result(NodeBuilder& builder);

}  // namespace brainyard
