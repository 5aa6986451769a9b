// Ids and movement for the workloads that have positions.
#pragma once

#include <cstdint>

#include "core/engine/random.hpp"

namespace brainyard::bench {

inline std::uint64_t wide_id(std::uint64_t number) { return number * 0x9E3779B97F4A7C15; }

// The same two numbers always give the same result, which looks random.
inline std::uint64_t scattered(std::uint64_t a, std::uint64_t b) { return random_stream(1, a, b) >> 8; }

// One coordinate of a walker who bounces between 0 and `length`, in quarters, at up to `top_speed` a tick.
inline double bouncing(std::uint64_t walker, std::uint64_t tick, std::uint64_t length,
                       std::uint64_t top_speed) {
  const std::uint64_t quarters = 4 * length, stride = 1 + scattered(walker, 1) % (4 * top_speed);
  const std::uint64_t along = (scattered(walker, 0) + stride * tick) % (2 * quarters);
  return static_cast<double>(along <= quarters ? along : 2 * quarters - along) / 4;
}

}  // namespace brainyard::bench
