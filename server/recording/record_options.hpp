// The settings of `serve --record`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace brainyard {

class Settings;

struct RecordOptions {
  std::string folder;               // Empty to record nothing.
  std::vector<std::string> worlds;  // Patterns; with none, every world.
  // A file ends at whichever passes first. Ticks bound the time to reach its last one in a replay.
  std::uint64_t file_ticks = 18000;
  std::uint64_t file_bytes = 256 << 20;
  std::uint64_t total_bytes = 4ULL << 30;
  std::uint64_t queued_bytes = 256 << 20;
  double flush_seconds = 0.5;

  void declare(Settings& settings);
};

}  // namespace brainyard
