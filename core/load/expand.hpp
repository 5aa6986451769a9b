// Resolves whole trees and puts their subtrees in place, within the limits.
#pragma once

#include <span>
#include <vector>

#include "core/load/resolve.hpp"
#include "core/load/tree_index.hpp"

namespace brainyard {

// In the order of `trees`, leaving out those with an error in them or in a subtree.
std::vector<TreeSource> expand_trees(std::span<const WrittenTree> trees, const TreeIndex& index,
                                     const ResolveContext& context);

}  // namespace brainyard
