// Each agent's own random stream: SplitMix64, whose whole state is one word.
#pragma once

#include <cstdint>

#include "core/value/ids.hpp"

namespace brainyard {

constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31);
}

constexpr std::uint64_t random_stream(std::uint64_t seed, AgentId agent, TickNumber spawn_tick) {
  return scramble(scramble(scramble(seed) + agent) + spawn_tick);
}

// Uniform in [0, 1).
constexpr double next_random(std::uint64_t& stream) {
  stream += 0x9E3779B97F4A7C15ULL;
  return static_cast<double>(scramble(stream) >> 11) * 0x1p-53;
}

}  // namespace brainyard
