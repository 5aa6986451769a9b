// The time of day at which a recording's ticks ran. A game's own time may stand still or run fast, so the
// recorder marks the clock wherever the two have drifted apart.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/value/ids.hpp"

namespace brainyard {

using UnixMicros = std::int64_t;

// From "2026-12-25T08:35:57Z". The seconds may be left out, and the zone may be an offset, or left out for
// UTC.
std::optional<UnixMicros> parse_clock_time(std::string_view text);

// A tick's game time, and the clock as it ran.
struct ClockMark {
  UnixMicros estimate_for(Micros later_time) const { return clock + (later_time - time); }

  Micros time = 0;
  UnixMicros clock = 0;
};

class RecordingClock {
 public:
  // Reads only the heads of the file's blocks. Throws RecordingError.
  explicit RecordingClock(const std::string& path);

  // Call it for each of the file's ticks in turn. It is right to within about --record-flush.
  UnixMicros clock_at(TickNumber tick, Micros time);

 private:
  struct Marked {
    TickNumber tick;
    UnixMicros clock;
  };

  std::vector<Marked> marks_;
  std::size_t next_ = 0;
  ClockMark last_;
};

}  // namespace brainyard
