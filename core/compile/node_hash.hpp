// The hashes by which reloads and stored brains match nodes. They must stay the same from release to release.
#pragma once

#include "core/engine/program.hpp"
#include "core/load/tree_source.hpp"

namespace brainyard {

// Of the node's kind, arguments, inputs and outputs.
std::uint64_t own_hash_of(const NodeSource& source);

// Fills in the node's hashes. Its children must have theirs.
void hash_node(Node& node, const NodeSource& source);

}  // namespace brainyard
