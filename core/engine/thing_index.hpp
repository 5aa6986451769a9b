// Finds the things near a place, as they come, move and go.
//
// Filling a PackedGrid afresh is cheaper than mending a grid for each move, but only if most of its things
// have moved. So there are two. Those that moved lately are in one, which is filled again in each tick that
// changes it. The rest are settled in the other, and are struck out of it when they move. Both are filled
// afresh once as much work has been wasted as that takes.
#pragma once

#include <utility>
#include <vector>

#include "core/engine/packed_grid.hpp"

namespace brainyard {

class ThingIndex {
 public:
  using Handle = std::uint32_t;
  static constexpr Handle kNone = UINT32_MAX;

  const Thing& operator[](Handle handle) const { return things_[handle]; }
  const PackedGrid& fuller_grid() const {
    return moving_.things().size() > settled_.things().size() ? moving_ : settled_;
  }

  // Searches see these only after pack(). Points must be finite.
  Handle add(std::uint64_t id, const Position3& point, const Thing::Facts& facts);
  void move(Handle handle, const Position3& to, const Thing::Facts& facts) {
    Thing& thing = things_[handle];
    if (thing.point == to && thing.facts == facts) return;
    thing.point = to;
    thing.facts = facts;
    states_[handle].moved_at = packs_;
    unsettle(handle);
  }
  void remove(Handle handle);
  // False if the cells are near enough to that size already.
  bool suggest_cell_size(double size);
  void pack();

  // As PackedGrid's.
  template <class Visit>
  bool for_each_run_near(const Position3& centre, double radius, Visit visit) const {
    for (const PackedGrid* grid : {&moving_, &settled_}) {
      if (!grid->for_each_run_near(centre, radius, visit)) return false;
    }
    return true;
  }

 private:
  static constexpr std::uint32_t kMoving = UINT32_MAX;
  static constexpr std::uint32_t kPacksToRest = 4;

  struct State {
    std::uint32_t settled_at = kMoving;  // Its place in `settled_`.
    std::uint32_t moved_at = 0;          // As `packs_` counts.
    bool is_gone = false;
  };

  bool is_resting(Handle handle) const { return packs_ - states_[handle].moved_at >= kPacksToRest; }
  void unsettle(Handle handle) {
    has_changed_ = true;
    if (states_[handle].settled_at == kMoving) return;
    settled_.strike_out(std::exchange(states_[handle].settled_at, kMoving));
    movers_.push_back(handle);
    ++waste_;
  }
  void settle();

  std::vector<Thing> things_;  // By handle, as is the next.
  std::vector<State> states_;
  std::vector<Handle> free_;
  std::vector<Handle> movers_;
  PackedGrid moving_;
  PackedGrid settled_;
  double cell_size_ = 0;
  std::size_t waste_ = 0;  // Things struck out, and resting ones packed with the movers.
  std::uint32_t packs_ = 0;
  bool has_changed_ = false;
};

}  // namespace brainyard
