// Checks that look at a whole tree, for what cannot be what its designer meant.
#pragma once

#include "core/load/outcomes.hpp"
#include "core/load/reporter.hpp"
#include "core/load/tree_source.hpp"
#include "core/load/written_tree.hpp"

namespace brainyard {

// Within one file: subtrees number their nodes afresh.
void warn_of_duplicate_ids(const WrittenTree& tree, Reporter& reporter);

// Branches that nothing can reach, and loops that can never end.
void warn_of_dead_ends(const NodeSource& root, Reporter& reporter);

// The results that a node can have. It warns of nothing.
Outcomes outcomes_of(const NodeSource& node);

// For a tree that has other errors, so that the compiler will never see its expressions.
void report_bad_expressions(const NodeSource& root, Reporter& reporter);

}  // namespace brainyard
