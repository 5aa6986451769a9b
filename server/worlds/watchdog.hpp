// Finds ticks that have run for --stuck-after seconds. It cannot end them, since half a tick cannot be
// undone. It reports them, and in a cluster lets another server take their worlds.
#pragma once

#include <string>
#include <vector>

#include "server/worlds/host_threads.hpp"

namespace brainyard {

class Watchdog {
 public:
  // `setup` must outlive it.
  Watchdog(const HostSetup& setup, HostThreads& threads);

  // Any thread may ask these.
  std::vector<RunningTick> stuck_ticks() const;
  bool is_stuck(const std::string& world) const;
  std::uint64_t times_stuck() const { return times_stuck_; }

 private:
  void plan_round();
  void release(const RunningTick& tick);

  const HostSetup& setup_;
  HostThreads& threads_;
  std::atomic<std::uint64_t> times_stuck_ = 0;
};

}  // namespace brainyard
