// The threads that run a server's worlds, and their contexts.
#pragma once

#include <deque>
#include <functional>

#include "base/threads/alarm_clock.hpp"
#include "server/worlds/host_setup.hpp"
#include "server/worlds/thread_context.hpp"

namespace brainyard {

class HostThreads {
  std::deque<ThreadContext>
      contexts_;  // The network threads', the reserve's, the workers', and then the store threads'.

 public:
  explicit HostThreads(const HostSetup& setup);

  ThreadContext& driver(std::size_t index) { return contexts_[index]; }
  // A store thread does it after any requests that wait for one, and logs what it throws.
  void send_to_store(std::function<void()> work);
  CountTotals totals() const;
  // Each thread that is running a node adds it to its tick's report.
  void request_samples();
  std::vector<RunningTick> running_ticks() const;
  // For the watchdog. Gives the ticks that have just become stuck.
  std::vector<RunningTick> age_ticks(double seconds, double stuck_after);

  AlarmClock alarms;
  WorkerPool workers;
  WorkerPool store;

 private:
  std::vector<Worker*> add_contexts(std::size_t count, bool may_wait);
};

}  // namespace brainyard
