// Adds up samples of where the threads' time goes, by tree and node. One profile is taken at a time.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "base/threads/clock.hpp"
#include "core/engine/tick_output.hpp"

namespace brainyard {

class NodeProfile {
 public:
  struct Hits {
    NodeVisit node;
    std::uint64_t samples = 0;
  };
  // The name too, since a reload can put another node in the same place.
  using HitsByNode = std::map<std::tuple<std::string, std::uint32_t, std::string>, Hits>;
  struct Result {
    HitsByNode hits;
    std::uint64_t rounds = 0;
    Duration time{};
  };

  // False if one is being taken already.
  bool begin() {
    const std::lock_guard lock(mutex_);
    if (hits_) return false;
    hits_.emplace();
    return true;
  }

  void add(const std::vector<NodeVisit>& samples) {
    const std::lock_guard lock(mutex_);
    if (!hits_) return;
    for (const NodeVisit& sample : samples) {
      ++hits_->try_emplace({sample.tree, sample.node, sample.name}, Hits{sample}).first->second.samples;
    }
  }

  HitsByNode end() {
    const std::lock_guard lock(mutex_);
    return *std::exchange(hits_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::optional<HitsByNode> hits_;
};

}  // namespace brainyard
