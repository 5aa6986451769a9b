// What a world's ticks have cost lately, which decides where the next one runs.
#pragma once

#include <cstdint>

#include "base/threads/clock.hpp"

namespace brainyard {

enum class WorldWeight : std::uint8_t {
  kLight,   // Inline, on the network thread that read the request.
  kMedium,  // Queued as a brief task, which a worker may run between two jobs of a heavy tick.
  kHeavy,   // Queued as a long task.
};

class TickCost {
 public:
  void add(Duration cost) { average_ += (cost - average_) / 4; }
  Duration average() const { return average_; }

  // Sleeping agents cost nothing until they all wake, so a world's size counts as well as its last ticks.
  WorldWeight weight(std::uint64_t agents) const {
    if (agents <= kLightAgents && average_ <= kLightTick) return WorldWeight::kLight;
    return agents <= kMediumAgents && average_ <= kMediumTick ? WorldWeight::kMedium : WorldWeight::kHeavy;
  }
  bool worth_sharing(std::uint64_t agents) const { return average_ >= kSharedTick || agents > kLightAgents; }

 private:
  static constexpr std::uint64_t kLightAgents = 4096;
  static constexpr std::uint64_t kMediumAgents = 32768;
  static constexpr Duration kLightTick = std::chrono::microseconds(300);
  static constexpr Duration kMediumTick = std::chrono::milliseconds(2);
  // Below this, waking other workers costs more than they would save.
  static constexpr Duration kSharedTick = std::chrono::microseconds(100);

  Duration average_{};
};

}  // namespace brainyard
