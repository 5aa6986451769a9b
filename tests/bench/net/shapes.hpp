// Skirmish, with one thing at a time made as real games have it.
#pragma once

#include "tests/bench/common/measure.hpp"

namespace brainyard::bench {

// For each shape and each of the forms "protobuf" and "bulk": SHAPE.FORM_ns, the server's CPU time for an
// agent-tick, and SHAPE.FORM_ratio, that in plain skirmish ticks in the form "protobuf".
Figures shapes_workload(const Options& options);

}  // namespace brainyard::bench
