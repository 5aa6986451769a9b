// A server-wide limit on a count, and one world's share of it.
#pragma once

#include <atomic>
#include <cstdint>

namespace brainyard {

struct Quota {
  const std::uint64_t most;
  std::atomic<std::uint64_t> taken = 0;
};

// Gives back what it has when it is destroyed.
class QuotaShare {
 public:
  explicit QuotaShare(Quota& quota) : quota_(quota) {}
  QuotaShare(const QuotaShare&) = delete;
  ~QuotaShare() { set(0); }

  // Takes all of `more`, or none if that would pass the limit.
  bool grow(std::uint64_t more) {
    for (std::uint64_t before = quota_.taken; more > 0;) {
      if (before + more > quota_.most) return false;
      if (quota_.taken.compare_exchange_weak(before, before + more)) break;
    }
    count_ += more;
    return true;
  }
  // Whatever the limit.
  void set(std::uint64_t count) {
    if (count != count_) quota_.taken += count - count_;  // For a smaller count, this wraps to a subtraction.
    count_ = count;
  }
  std::uint64_t count() const { return count_; }

 private:
  Quota& quota_;
  std::uint64_t count_ = 0;
};

}  // namespace brainyard
