// Waits for many sockets at once, or for a deadline, for loops that keep a schedule of their own.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

#include "base/files/files.hpp"

namespace brainyard::sockets {

using Clock = std::chrono::steady_clock;

inline Clock::duration span_of(double seconds) {
  return std::chrono::round<Clock::duration>(std::chrono::duration<double>(seconds));
}
inline double seconds_of(Clock::duration span) { return std::chrono::duration<double>(span).count(); }

struct Readiness {
  std::uint64_t tag = 0;
  bool readable = false;  // Also when the connection has ended.
  bool writable = false;
};

class Poller {
 public:
  Poller();

  // Closing a descriptor ends its watch.
  void watch(int descriptor, std::uint64_t tag, bool reads, bool writes);
  void change(int descriptor, std::uint64_t tag, bool reads, bool writes);

  // A few hundred at most, so that the caller soon sees its clock again. Valid until the next call.
  std::span<const Readiness> wait(Clock::time_point deadline);

 private:
  void control(int operation, int descriptor, std::uint64_t tag, bool reads, bool writes);

  Descriptor epoll_;
  Descriptor timer_;  // epoll's own timeout is in whole milliseconds, which would show in latencies.
  Clock::time_point timer_set_for_;
  std::vector<Readiness> ready_;
};

}  // namespace brainyard::sockets
