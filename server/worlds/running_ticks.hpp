// The ticks that threads are running now, so that the server can find one that does not end.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/threads/clock.hpp"
#include "core/value/ids.hpp"

namespace brainyard {

class StoredWorld;

// What other threads may know of a world while it ticks.
struct RunningTick {
  std::string world;
  std::string version;
  TickNumber tick = 0;
  std::uint64_t agents = 0;
  Instant began;
  // In rounds of the watchdog, so that the time for which the process was suspended does not count.
  double seconds = 0;
  bool stuck = false;
  std::shared_ptr<StoredWorld> stored;
};

// One thread's ticks. It has two while it runs a brief one between the jobs of another.
class ThreadTicks {
 public:
  // Lists a tick for as long as it exists. Nothing that it refers to may change meanwhile.
  class Entry {
   public:
    struct Facts {
      const std::string& world;
      const std::string& version;
      TickNumber tick;
      std::uint64_t agents;
      Instant began;
      const std::shared_ptr<StoredWorld>& stored;
      std::atomic<bool>& was_stuck;  // The watchdog sets it.
    };

    Entry(ThreadTicks& thread, const Facts& facts);
    Entry(const Entry&) = delete;
    ~Entry();

   private:
    friend ThreadTicks;
    RunningTick describe() const;

    ThreadTicks& thread_;
    const Facts facts_;
    Entry* outer_ = nullptr;
    double seconds_ = 0;
    bool stuck_ = false;
  };

  void list(std::vector<RunningTick>& ticks) const;
  // Adds `seconds` to the age of each tick, and lists those that this makes stuck.
  void age(double seconds, double stuck_after, std::vector<RunningTick>& newly_stuck);

 private:
  mutable std::mutex mutex_;
  Entry* innermost_ = nullptr;
};

}  // namespace brainyard
