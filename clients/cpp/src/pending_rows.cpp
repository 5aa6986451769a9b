#include "clients/cpp/src/pending_rows.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <iterator>
#include <map>

namespace brainyard::game {

void PendingRows::add(Block block) {
  // While no tick can go, each frame gives the same rows again, and they must not pile up.
  constexpr std::size_t kFewRows = 256;
  if (rows_ > 2 * usual_rows_ + kFewRows) remove_replaced();
  rows_ += block.ids.size();
  blocks_.push_back(std::move(block));
}

void PendingRows::take(std::vector<Block>& out) {
  remove_dropped();
  std::move(blocks_.begin(), blocks_.end(), std::back_inserter(out));
  blocks_.clear();
  usual_rows_ = std::exchange(rows_, 0);
}

void PendingRows::remove_dropped() {
  if (dropped_before_.empty()) return;
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    blocks_[index].filter([&](std::uint64_t id) {
      const auto found = dropped_before_.find(id);
      return found == dropped_before_.end() || index >= found->second;
    });
  }
  dropped_before_ = decltype(dropped_before_)();
}

// A row is replaced by a later one with the same id and keys.
void PendingRows::remove_replaced() {
  remove_dropped();
  std::map<std::vector<std::uint32_t>, boost::unordered_flat_set<std::uint64_t>> seen_by_keys;
  rows_ = 0;
  for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
    std::vector<std::uint32_t> keys;
    keys.reserve(block->columns.size());
    for (const BlockColumn& column : block->columns) keys.push_back(column.name);
    block->filter([&seen = seen_by_keys[keys]](std::uint64_t id) { return seen.insert(id).second; });
    rows_ += block->ids.size();
  }
  std::erase_if(blocks_, [](const Block& block) { return block.ids.empty(); });
  usual_rows_ = rows_;
}

}  // namespace brainyard::game
