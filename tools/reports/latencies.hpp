// A histogram of waits, in bounded memory however long a run lasts. Histograms add up without loss.
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

namespace brainyard::swarm {

class Latencies {
 public:
  Latencies() = default;
  explicit Latencies(unsigned kept_bits) : kept_bits_(kept_bits) {}

  void add(std::chrono::nanoseconds wait, std::uint64_t times = 1) {
    if (times == 0) return;
    const auto nanos = static_cast<std::uint64_t>(std::max<std::int64_t>(wait.count(), 0));
    const std::uint64_t shift = std::bit_width(nanos >> kept_bits_);
    const std::size_t bucket = (shift << kept_bits_) + (nanos >> shift);
    if (buckets_.empty()) first_ = bucket;
    if (bucket < first_) buckets_.insert(buckets_.begin(), std::exchange(first_, bucket) - bucket, 0);
    if (bucket - first_ >= buckets_.size()) buckets_.resize(bucket - first_ + 1);
    buckets_[bucket - first_] += times;
    count_ += times;
    longest_ = std::max(longest_, nanos);
  }

  void add(const Latencies& other) {
    other.for_each([this](std::chrono::nanoseconds wait, std::uint64_t times) { add(wait, times); });
  }

  // Calls visit(longest wait, count) for each bucket in use, in order. Adding those rebuilds the histogram.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
      if (buckets_[bucket] != 0) visit(std::chrono::nanoseconds(top_of(first_ + bucket)), buckets_[bucket]);
    }
  }

  std::uint64_t count() const { return count_; }

  // The wait that this many waits in a thousand did not pass: never too low, and at most a bucket too high.
  double milliseconds_at(std::uint64_t per_mille) const {
    return milliseconds_of_rank((count_ * per_mille + 999) / 1000);
  }

  // The shortest wait has rank 1.
  double milliseconds_of_rank(std::uint64_t rank) const {
    std::uint64_t seen = 0;
    for (std::size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
      seen += buckets_[bucket];
      if (seen >= rank) return static_cast<double>(top_of(first_ + bucket)) / 1e6;
    }
    return static_cast<double>(longest_) / 1e6;
  }

 private:
  std::uint64_t top_of(std::uint64_t bucket) const {
    return std::min<std::uint64_t>(((bucket % (1ULL << kept_bits_) + 1) << (bucket >> kept_bits_)) - 1,
                                   longest_);
  }

  // A bucket holds the waits that share their leading bits: 8 make it under 1% wide.
  unsigned kept_bits_ = 8;
  std::size_t first_ = 0;  // The buckets before this one are empty, and take no memory.
  std::vector<std::uint64_t> buckets_;
  std::uint64_t count_ = 0;
  std::uint64_t longest_ = 0;
};

}  // namespace brainyard::swarm
