// What `check` says about the rules that a tree runs under.
#pragma once

#include "core/load/reporter.hpp"
#include "core/load/tree_source.hpp"

namespace brainyard {

// Under rules 1, a note at each place where rules 2 is likely to act differently. Under rules 2, a warning
// for a machine's timer that would start before the fight does.
void advise_on_rules(const NodeSource& root, int rules, Reporter& reporter);

}  // namespace brainyard
