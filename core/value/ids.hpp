// Ids and game time.
#pragma once

#include <cstdint>
#include <optional>

namespace brainyard {

using AgentId = std::uint64_t;
using EntityId = std::uint64_t;
using CommandId = std::uint64_t;  // From 1; 0 is "not awaited".
using TickNumber = std::uint64_t;

// Game time and spans of it, in whole microseconds.
using Micros = std::int64_t;
constexpr Micros kNever = INT64_MAX;
// About 285 years either way: every time is then exact as a double too.
constexpr Micros kLatestTime = Micros{1} << 53;

// The nearest microsecond, or nothing for NaN and anything beyond kLatestTime.
inline std::optional<Micros> micros_from_seconds(double seconds) {
  const double micros = seconds * 1e6;
  if (!(__builtin_fabs(micros) <= static_cast<double>(kLatestTime))) return std::nullopt;
  return __builtin_llround(micros);
}

inline double seconds_from_micros(Micros micros) { return static_cast<double>(micros) / 1e6; }

}  // namespace brainyard
