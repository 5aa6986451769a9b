// The clock of a free-running world: when its next tick is due, and the updates that wait for that tick.
#pragma once

#include <optional>

#include "base/threads/clock.hpp"
#include "proto/messages/messages.hpp"
#include "server/worlds/pending_changes.hpp"

namespace brainyard {

struct Checkpoint;

class WorldClock {
 public:
  explicit WorldClock(double hz) : hz_(hz) {}

  // Counts from the world's time `from`. A new holder numbers its updates afresh.
  void start(double hz, Micros from, bool new_holder);
  // Moves `due` past `now`, and gives the number of ticks that were missed.
  std::int64_t advance(Instant now);
  // A late world takes one longer step, since a burst of ticks would make it later still.
  TickInput take_input(std::int64_t missed);

  bool has_seen(const Request& update) const { return update.seq && last_seq_ && *update.seq <= *last_seq_; }
  void add(Request& update, std::size_t bytes, const World& world);
  void expect_acknowledgements() { acknowledges_ = true; }

  void save(Checkpoint& checkpoint) const;
  void restore(const Checkpoint& checkpoint);

  double hz() const { return hz_; }
  Instant due() const { return due_; }
  const PendingChanges& pending() const { return pending_; }
  // Pushes are kept only for a game that says which it has received.
  bool acknowledges() const { return acknowledges_; }

 private:
  double hz_;
  Micros first_time_ = 0;  // Game time is this plus a whole number of periods, so it does not drift.
  std::uint64_t periods_ = 0;
  Instant due_;
  PendingChanges pending_;
  std::optional<std::uint64_t> last_seq_;
  std::optional<std::uint64_t> applied_seq_;  // What last_seq_ was at the last tick.
  bool acknowledges_ = false;
};

}  // namespace brainyard
