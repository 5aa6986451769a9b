// The blocks of values that bulk calls have given to agents, or to entities, since the last tick.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "clients/cpp/src/block.hpp"

namespace brainyard::game {

class PendingRows {
 public:
  void add(Block block);
  // Its rows so far are not sent.
  void drop(std::uint64_t id) {
    if (!blocks_.empty()) dropped_before_[id] = blocks_.size();
  }
  // Appends them, and is then empty.
  void take(std::vector<Block>& out);

 private:
  void remove_dropped();
  void remove_replaced();

  std::vector<Block> blocks_;
  boost::unordered_flat_map<std::uint64_t, std::size_t> dropped_before_;  // By the index of a block.
  std::size_t rows_ = 0;
  std::size_t usual_rows_ = 0;  // At the last tick, or after the last removal of replaced rows.
};

}  // namespace brainyard::game
