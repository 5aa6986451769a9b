// Calls functions at set times, on a thread of its own. They must be quick.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "base/threads/clock.hpp"

namespace brainyard {

// When it rings, and a number that no other alarm has. A default one is no alarm.
using Alarm = std::pair<Instant, std::uint64_t>;

class AlarmClock {
 public:
  // Without a thread, alarms ring only in ring_due().
  explicit AlarmClock(bool threaded = true);
  ~AlarmClock() { stop(); }

  Alarm set(Instant when, std::function<void(Alarm)> ring);
  // An alarm that is already ringing is not waited for.
  void cancel(Alarm alarm);
  void ring_due();
  // No alarm rings after this.
  void stop();

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Alarm, std::function<void(Alarm)>> alarms_;
  std::uint64_t last_number_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace brainyard
