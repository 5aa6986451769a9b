// The updates that wait for a free-running world's next tick, joined into one input that has the effect of
// applying them one after another.
#pragma once

#include <functional>
#include <unordered_map>

#include "core/engine/tick_input.hpp"

namespace brainyard {

class PendingChanges {
 public:
  using AgentTest = std::function<bool(AgentId)>;

  // It may move from `update`. `exists` tells whether the world has an agent now.
  void add(TickInput& update, std::uint64_t bytes, const AgentTest& exists);
  // Leaves nothing pending.
  TickInput take();

  const TickInput& joined() const { return joined_; }
  bool empty() const { return bytes_ == 0; }
  std::uint64_t bytes() const { return bytes_; }

 private:
  // How many changes of each kind had come at some moment.
  struct Mark {
    std::size_t spawn = 0;
    std::size_t control = 0;
    std::size_t set = 0;
    std::size_t columns = 0;
    std::size_t results = 0;
    std::size_t events = 0;
  };

  // An id that the updates despawn or spawn. Changes from before its mark were meant for another holder.
  struct Tenancy {
    bool first_holder_stays = false;
    bool held = false;
    Mark since;
  };

  void note_comings_and_goings(const TickInput& update, const AgentTest& exists);
  bool is_void(AgentId agent, std::size_t Mark::*kind, std::size_t index) const;
  template <class Item>
  void drop_void(std::vector<Item>& items, std::size_t Mark::*kind) const;
  void drop_void_rows();
  void turn_columns_into_sets();
  void append(TickInput& update);

  TickInput joined_;
  std::vector<Assignment> shared_;  // Kept apart, since in an input they must lie side by side.
  std::unordered_map<AgentId, Tenancy> tenancies_;
  std::unordered_map<EntityId, std::size_t> forgotten_;  // After how many blocks of entities.
  std::size_t columns_turned_ = 0;                       // Blocks that have become sets.
  std::uint64_t bytes_ = 0;
};

}  // namespace brainyard
