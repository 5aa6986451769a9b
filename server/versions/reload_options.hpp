// When new versions are loaded and rolled back. Times are in seconds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/settings/settings.hpp"

namespace brainyard {

struct ReloadOptions {
  std::string mode = "watch";  // Or "poll" or "manual".
  double quiet = 0.15;
  double poll = 0.5;
  std::uint64_t kept_versions = 20;
  std::vector<std::string> canary_worlds;

  // A new version is rolled back if, within the window, it has this many faults and its faults for each
  // agent run pass twice the old version's by this much.
  double rollback_window = 60;
  std::uint64_t rollback_faults = 100;
  double rollback_rate = 0.01;
  // Or if the process dies this many times within the window, which starts again with the process.
  std::uint64_t rollback_crashes = 2;

  void declare(Settings& settings);
};

}  // namespace brainyard
