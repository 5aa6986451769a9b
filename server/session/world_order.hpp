// The light worlds that one connection ticks. A game goes round its matches in the same order in each frame,
// so the next one can be found without a search, and fetched into the cache while this one runs.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "core/value/prefetch.hpp"
#include "server/worlds/mailbox.hpp"

namespace brainyard {

class WorldOrder {
 public:
  struct Turn {
    std::string world;
    std::shared_ptr<Mailbox> mailbox;  // Null until the caller has found it.
    Turn* next = nullptr;              // What followed last time.
  };

  // Valid until clear().
  Turn& begin_turn(const std::string& world) {
    Turn* turn = last_ ? last_->next : nullptr;
    if (!turn || turn->world != world) {
      const auto [entry, is_new] = turns_.try_emplace(world);
      turn = &entry->second;
      if (is_new) turn->world = world;
      if (last_) last_->next = turn;
      if (turn->mailbox) turn->mailbox->hot_memory().prefetch();
    }
    if (turn->next != turn) prefetch_after(*turn);
    return *(last_ = turn);
  }

  std::size_t size() const { return turns_.size(); }
  void clear() {
    turns_.clear();
    last_ = nullptr;
  }

 private:
  // Each step reads what the turn before this one fetched.
  static void prefetch_after(const Turn& turn) {
    const Turn* const first = turn.next;
    if (!first || !first->mailbox) return;
    first->mailbox->hot_memory().prefetch();
    const Turn* const second = first->next;
    if (!second || !second->mailbox) return;
    prefetch_object(second->mailbox->hot_memory());
    if (second->next) prefetch_object(*second->next);
  }

  std::unordered_map<std::string, Turn> turns_;
  Turn* last_ = nullptr;
};

}  // namespace brainyard
