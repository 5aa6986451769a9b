// The server's own clock, for deadlines and costs. No brain ever sees it.
#pragma once

#include <chrono>
#include <cstdint>

namespace brainyard {

using SteadyClock = std::chrono::steady_clock;
using Instant = SteadyClock::time_point;
using Duration = SteadyClock::duration;

inline Duration duration_of(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

inline double seconds_in(Duration duration) { return std::chrono::duration<double>(duration).count(); }

inline std::uint64_t unix_milliseconds() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

}  // namespace brainyard
