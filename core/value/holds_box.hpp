#pragma once

#include "core/value/value.hpp"

namespace brainyard {

// Whether any of the values refers to memory, and so cannot be copied or dropped as plain bits.
inline bool holds_box(const Value* values, std::size_t count) {
  std::uint64_t marks = 0;
  // Only a box's tag overflows into the top bit.
#pragma GCC unroll 4
  for (const Value* at = values; at != values + count; ++at)
    marks |= (at->bits() + (1ULL << 50)) & ~at->bits();
  return marks >> 63;
}

}  // namespace brainyard
