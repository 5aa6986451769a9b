// The debugger's time, for what lapses and what things cost. The host reads the clock, and no brain sees it.
#pragma once

#include <chrono>

namespace brainyard::debug {

using HostTime = std::chrono::steady_clock::time_point;
using HostClock = HostTime (*)();

}  // namespace brainyard::debug
