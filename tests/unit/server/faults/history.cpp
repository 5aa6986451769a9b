#include "tests/unit/server/faults/history.hpp"

#include <ctime>

namespace {

thread_local const brainyard::faults::History* running_history = nullptr;

}  // namespace

// In place of the library's, so that the server's own code needs no hook to run on simulated time.
std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  if (running_history) return time_point(running_history->now);
  timespec real{};
  clock_gettime(CLOCK_MONOTONIC, &real);
  return time_point(seconds(real.tv_sec) + nanoseconds(real.tv_nsec));
}

namespace brainyard::faults {

History::History(std::uint64_t seed, Tally& counts, bool traced)
    : dice(seed), tally(counts), tracing(traced) {
  running_history = this;
}

History::~History() { running_history = nullptr; }

void History::note(std::string_view who, std::string_view event, std::string_view detail) {
  ++tally[event];
  if (tracing && broken.empty())
    trace += fmt::format("{:>8} ms  {:<8} {} {}\n", now / 1ms, who, event, detail.substr(0, 150));
}

void History::require(bool holds, std::string_view promise, std::string_view detail) {
  if (!holds && broken.empty()) broken = fmt::format("{}\n{}", promise, detail);
}

}  // namespace brainyard::faults
