// The light worlds that one connection ticks. A game goes round its matches in the same order in each frame,
// so the next one can be found without a search, and fetched into the cache while this one runs.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "core/engine/hot_memory.hpp"
#include "core/value/prefetch.hpp"

namespace brainyard {

class Mailbox;

class WorldOrder {
 public:
  struct Turn {
    std::string world;
    std::shared_ptr<Mailbox> mailbox;  // Null until the caller has found it.
    Turn* next = nullptr;              // What followed last time.
    HotMemory memory;
  };

  // Valid until clear().
  Turn& begin_turn(const std::string& world) {
    Turn* turn = last_ ? last_->next : nullptr;
    if (!turn || turn->world != world) {
      const auto [entry, is_new] = turns_.try_emplace(world);
      turn = &entry->second;
      if (is_new) turn->world = world;
      if (last_) last_->next = turn;
      turn->memory.prefetch();
    }
    if (const Turn* next = turn->next; next && next != turn) {
      next->memory.prefetch();
      if (next->next) prefetch_object(*next->next);
    }
    return *(last_ = turn);
  }

  std::size_t size() const { return turns_.size(); }
  void clear() {
    turns_.clear();
    last_ = nullptr;
  }

 private:
  std::unordered_map<std::string, Turn> turns_;
  Turn* last_ = nullptr;
};

}  // namespace brainyard
