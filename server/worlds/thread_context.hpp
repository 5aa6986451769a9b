// What each of the server's threads has to itself, such as its counts for the metrics, which need no lock.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <iterator>

#include "base/threads/worker_pool.hpp"
#include "proto/messages/messages.hpp"
#include "server/worlds/running_ticks.hpp"

namespace brainyard {

enum class Count : std::uint8_t {
  kTicks,
  kTickNanoseconds,
  kInlineTicks,
  kRepeatedTicks,
  kLateTicks,
  kAgentsRun,
  kAgentsAwake,  // Each thread adds the changes that it saw, so only the sum over threads means anything.
  kCommands,
  kFaults,
  kEventsDropped,
  kUndeclaredKeys,
  kUndeclaredEvents,
  kUnknownRows,
  kRequestsQueued,  // Likewise.
  kBytesReceived,
  kBytesSent,
  kWorldsLost,
  kCaptureNanoseconds,
  kWorldsHandedOver,
  kWorldsLapsed,
  kKinds,
};

// Upper bounds in seconds.
constexpr double kTickBuckets[] = {0.00001, 0.000025, 0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005,
                                   0.01,    0.025,    0.05,    0.1,    0.25,    0.5,    1,     2.5};

template <class Number>
struct CountTable {
  std::array<Number, static_cast<std::size_t>(Count::kKinds)> counts{};
  std::array<Number, std::size(kTickBuckets) + 1> ticks_by_time{};
  std::array<Number, std::size(kRefusalNames)> refusals{};

  std::int64_t operator[](Count count) const { return counts[static_cast<std::size_t>(count)]; }
};

using CountTotals = CountTable<std::int64_t>;

class Counters {
 public:
  void add(Count count, std::int64_t amount = 1) {
    bump(table_.counts[static_cast<std::size_t>(count)], amount);
  }
  void add_refusal(RefusalCode code) { bump(table_.refusals[static_cast<std::size_t>(code)], 1); }
  void add_tick(Duration time) {
    std::size_t bucket = 0;
    while (bucket < std::size(kTickBuckets) && seconds_in(time) > kTickBuckets[bucket]) ++bucket;
    bump(table_.ticks_by_time[bucket], 1);
    add(Count::kTicks);
    add(Count::kTickNanoseconds, std::chrono::nanoseconds(time).count());
  }

  // From any thread.
  void add_to(CountTotals& totals) const {
    sum(table_.counts, totals.counts);
    sum(table_.ticks_by_time, totals.ticks_by_time);
    sum(table_.refusals, totals.refusals);
  }

 private:
  using Cell = std::atomic<std::int64_t>;

  static void bump(Cell& cell, std::int64_t amount) {
    cell.store(cell.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
  }
  template <std::size_t Size>
  static void sum(const std::array<Cell, Size>& cells, std::array<std::int64_t, Size>& totals) {
    for (std::size_t at = 0; at < Size; ++at) totals[at] += cells[at].load(std::memory_order_relaxed);
  }

  CountTable<Cell> table_;
};

// Each worker, network thread and store thread has one.
struct alignas(64) ThreadContext : Worker {
  using Worker::Worker;
  // All the workers of the server's pools are of this type.
  static ThreadContext& of(Worker& worker) { return static_cast<ThreadContext&>(worker); }

  Counters counters;
  ThreadTicks ticks;
  bool serves_network = false;
  bool may_wait = false;  // True on a store thread, which waits for the disk and runs no tick.
};

}  // namespace brainyard
