// A server's right, for as long as it keeps renewing it, to hold worlds in a store that others share.
// Any thread may use it.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>

namespace brainyard {

class Lease {
 public:
  using Time = std::chrono::nanoseconds;
  // It must go on counting while the process is stopped, and never go back.
  using Clock = std::function<Time()>;

  Lease(Clock clock, Time until) : clock_(std::move(clock)), until_(until) {}

  // Once this is false, another server may have any world that was taken under it.
  bool holds() const { return clock_() < until_.load(); }

  // False if it has run out already.
  bool extend(Time until) {
    Time before = until_;
    return clock_() < before && until_.compare_exchange_strong(before, until);
  }
  void end() { until_ = Time::min(); }

 private:
  const Clock clock_;
  std::atomic<Time> until_;
};

}  // namespace brainyard
