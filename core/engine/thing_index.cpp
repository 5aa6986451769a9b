#include "core/engine/thing_index.hpp"

#include <cmath>
#include <utility>

namespace brainyard {

// A new thing counts as resting, since a map's scenery comes all at once.
ThingIndex::Handle ThingIndex::add(std::uint64_t id, const Position3& point, const Thing::Facts& facts) {
  if (free_.empty()) {
    free_.push_back(static_cast<Handle>(things_.size()));
    things_.emplace_back();
    states_.emplace_back();
  }
  const Handle handle = free_.back();
  free_.pop_back();
  things_[handle] = {point, id, facts, handle};
  states_[handle] = {.moved_at = packs_ - kPacksToRest};
  movers_.push_back(handle);
  has_changed_ = true;
  return handle;
}

void ThingIndex::remove(Handle handle) {
  unsettle(handle);
  states_[handle].is_gone = true;
}

bool ThingIndex::suggest_cell_size(double size) {
  const double ratio = size / cell_size_;
  if (!std::isnormal(size) || (ratio > 0.7 && ratio < 1.4)) return false;
  cell_size_ = size;
  waste_ = things_.size();
  has_changed_ = true;
  return true;
}

void ThingIndex::pack() {
  if (!std::exchange(has_changed_, false)) return;
  std::erase_if(movers_, [this](Handle handle) {
    if (states_[handle].is_gone) free_.push_back(handle);
    waste_ += is_resting(handle);
    return states_[handle].is_gone;
  });
  if (2 * waste_ > things_.size()) settle();
  moving_.fill(things_, movers_, cell_size_);
  ++packs_;
}

void ThingIndex::settle() {
  std::vector<Handle> resting;
  movers_.clear();
  for (Handle handle = 0; handle < things_.size(); ++handle) {
    states_[handle].settled_at = kMoving;
    if (!states_[handle].is_gone) (is_resting(handle) ? resting : movers_).push_back(handle);
  }
  settled_.fill(things_, resting, cell_size_);
  for (std::uint32_t at = 0; at < resting.size(); ++at) states_[settled_.things()[at].handle].settled_at = at;
  waste_ = 0;
}

}  // namespace brainyard
