// Pack over bulk Protobuf. The server must hold all of trees/, where the wolf is.
#pragma once

#include "tests/bench/common/measure.hpp"

namespace brainyard::bench {

Figures pack_over_tcp(const Options& options);

}  // namespace brainyard::bench
