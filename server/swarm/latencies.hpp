// A histogram of waits, in fixed memory however long a run lasts.
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdint>
#include <vector>

namespace brainyard::swarm {

class Latencies {
 public:
  void add(std::chrono::nanoseconds wait) {
    const auto nanos = static_cast<std::uint64_t>(std::max<std::int64_t>(wait.count(), 0));
    const std::uint64_t shift = std::bit_width(nanos >> kKeptBits);
    ++buckets_[(shift << kKeptBits) + (nanos >> shift)];
    ++count_;
    longest_ = std::max(longest_, nanos);
  }

  // The wait that this many waits in a thousand did not pass: never too low, and under 1% too high.
  double milliseconds_at(std::uint64_t per_mille) const {
    const std::uint64_t rank = (count_ * per_mille + 999) / 1000;
    std::size_t bucket = 0;
    for (std::uint64_t seen = buckets_[0]; seen < rank;) seen += buckets_[++bucket];
    const std::uint64_t top = ((bucket % (1 << kKeptBits) + 1) << (bucket >> kKeptBits)) - 1;
    return static_cast<double>(std::min(top, longest_)) / 1e6;
  }

 private:
  static constexpr unsigned kKeptBits = 8;  // A bucket holds the waits that share their leading bits.

  std::vector<std::uint64_t> buckets_ = std::vector<std::uint64_t>(64 << kKeptBits);
  std::uint64_t count_ = 0;
  std::uint64_t longest_ = 0;
};

}  // namespace brainyard::swarm
