// Ends work that a request has started, once it has taken too long or the server stops.
#pragma once

#include <functional>

#include "server/console/console.hpp"

namespace brainyard::console {

constexpr double kUsualScenarioSeconds = 10;

struct OutOfTime : std::exception {};

// The work calls the result often, and it throws OutOfTime when the work must end.
inline std::function<void()> time_limit(const ConsoleView& view, double seconds) {
  return [&stopping = view.stopping, end = SteadyClock::now() + duration_of(seconds)] {
    if (stopping || SteadyClock::now() > end) throw OutOfTime();
  };
}

}  // namespace brainyard::console
