// Queued events, and where a chunk keeps those that the game has just sent.
#pragma once

#include <cstdint>
#include <vector>

#include "core/engine/row_set.hpp"
#include "core/value/ids.hpp"
#include "core/value/value.hpp"

namespace brainyard {

struct QueuedEvent {
  static constexpr NodeIndex kUnheard = UINT32_MAX;

  Value name;
  Value data;
  Micros time = 0;
  std::int64_t tick = 0;  // The first tick that can see it.
  // The last listener to hear it. Heard events are dropped once the listeners have run.
  NodeIndex heard_by = kUnheard;
  NodeIndex left_by = kUnheard;  // The last listener to hear it and leave it for other nodes.
  std::uint32_t bytes = 0;       // What it adds to the world's. The receivers of one event share its data.
  std::uint32_t ignored_before = 0;  // Chunk::ignored_events when it came.
};

// One event each, for agents whose queues were empty as the tick began. Most are taken in that tick, so they
// lie side by side here, and only the rest move to their agents' own queues when it ends.
class NewEvents {
 public:
  QueuedEvent* find(Row row) {
    return row < places_.size() && places_[row] != 0 ? &list_[places_[row] - 1].event : nullptr;
  }
  QueuedEvent& add(Row row, const Value& name, const Value& data) {
    if (row >= places_.size()) places_.resize(row + 1U);
    Item& item = list_.emplace_back(name, data, row);
    places_[row] = static_cast<std::uint16_t>(list_.size());
    return item.event;
  }
  void remove(Row row) {
    if (row < places_.size()) places_[row] = 0;
  }
  // Calls keep(row) for each event that is left, which must remove it.
  template <class Keep>
  void clear(Keep keep) {
    for (const Item& item : list_) {
      if (places_[item.row] != 0) keep(item.row);
    }
    list_.clear();
  }
  std::size_t memory_bytes() const { return list_.capacity() * sizeof(Item) + places_.size() * sizeof(Row); }

 private:
  struct Item {
    Item(const Value& name, const Value& data, Row of) : event{name, data}, row(of) {}

    QueuedEvent event;
    Row row;
  };

  std::vector<Item> list_;
  std::vector<std::uint16_t> places_;  // By row: 0, or 1 + an index into `list_`.
};

}  // namespace brainyard
