// How often worlds are stored, and for how long. Times are in seconds.
#pragma once

#include <cstdint>

#include "base/settings/settings.hpp"

namespace brainyard {

struct StoreOptions {
  // A checkpoint is taken after whichever passes first.
  std::uint64_t checkpoint_ticks = 200;
  double checkpoint_seconds = 30;
  double expiry = 86400;
  std::uint64_t queued_bytes = 256 << 20;  // Past this, checkpoints are put off.

  void declare(Settings& settings);
};

}  // namespace brainyard
