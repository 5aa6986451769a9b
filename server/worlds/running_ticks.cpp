#include "server/worlds/running_ticks.hpp"

#include <utility>

namespace brainyard {

ThreadTicks::Entry::Entry(ThreadTicks& thread, const Facts& facts) : thread_(thread), facts_(facts) {
  const std::lock_guard lock(thread_.mutex_);
  outer_ = std::exchange(thread_.innermost_, this);
}

ThreadTicks::Entry::~Entry() {
  const std::lock_guard lock(thread_.mutex_);
  thread_.innermost_ = outer_;
}

RunningTick ThreadTicks::Entry::describe() const {
  return {facts_.world, facts_.version, facts_.tick, facts_.agents,
          facts_.began, seconds_,       stuck_,      facts_.stored};
}

void ThreadTicks::list(std::vector<RunningTick>& ticks) const {
  const std::lock_guard lock(mutex_);
  for (const Entry* entry = innermost_; entry; entry = entry->outer_) ticks.push_back(entry->describe());
}

void ThreadTicks::age(double seconds, double stuck_after, std::vector<RunningTick>& newly_stuck) {
  const Instant round_began = SteadyClock::now() - duration_of(seconds);
  const std::lock_guard lock(mutex_);
  for (Entry* entry = innermost_; entry; entry = entry->outer_) {
    if (entry->facts_.began > round_began) continue;
    entry->seconds_ += seconds;
    if (entry->stuck_ || entry->seconds_ < stuck_after) continue;
    entry->stuck_ = entry->facts_.was_stuck = true;
    newly_stuck.push_back(entry->describe());
  }
}

}  // namespace brainyard
