// The limit on what all of a server's worlds store, shared out so that one world cannot take it all.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "server/worlds/quota.hpp"

namespace brainyard {

class World;

struct MemoryBound {
  // Gives unused pages back to the system, if the worlds have shrunk by much or if `anyway`. It can be slow.
  void return_memory(bool anyway);
  std::uint64_t free_bytes() const;

  Quota bytes;
  std::atomic<std::uint64_t> peak = 0;  // Since memory was last returned.
};

// One world's part of it.
class MemoryShare {
 public:
  explicit MemoryShare(MemoryBound& bound) : bound_(bound), share_(bound.bytes) {}

  // What the world's next tick may add, when as many as `ticking` worlds may grow at once.
  std::uint64_t room(std::uint64_t ticking);
  void set(std::uint64_t bytes);
  // Sets it from the world, whose kept replies take `kept_bytes`.
  void measure(const World& world, std::uint64_t kept_bytes);

 private:
  MemoryBound& bound_;
  QuotaShare share_;
  std::uint64_t bytes_ = 0;  // `share_` follows this loosely, so that most ticks write nothing shared.
  std::optional<std::uint64_t> ceiling_;  // Set while the world has more than its fair share.
  std::uint64_t column_bytes_ = 0;
  std::uint64_t agents_measured_ = 0;
  std::uint32_t ticks_unmeasured_ = 0;
};

}  // namespace brainyard
