// How much more a world may store. Each job of a tick has its own part, so no thread waits for another.
#pragma once

#include <cstdint>

#include "core/limits.hpp"

namespace brainyard {

struct ByteRoom {
  // Something of `before` bytes is to be replaced by something of `after`. False, and no change, if that does
  // not fit. What does not grow always fits.
  bool replace(std::uint64_t before, std::uint64_t after) {
    const auto more = static_cast<std::int64_t>(after - before);
    if (more > 0 && grown + more > most) return false;
    grown += more;
    return true;
  }
  bool take(std::uint64_t bytes) { return replace(0, bytes); }
  // For what cannot be refused.
  void force(std::uint64_t bytes) { grown += static_cast<std::int64_t>(bytes); }
  void give_back(std::uint64_t bytes) { grown -= static_cast<std::int64_t>(bytes); }
  std::int64_t left() const { return grown < most ? most - grown : 0; }

  std::int64_t most = kNoLimit;
  std::int64_t grown = 0;  // In this tick. Negative if more was freed.
};

}  // namespace brainyard
