#include "server/recording/recording_clock.hpp"

#include <algorithm>
#include <ctime>

#include "server/recording/blocks.hpp"

namespace brainyard {
namespace {

// So that adding a game's time cannot overflow, whatever a file holds.
constexpr UnixMicros kLatestClock = UnixMicros{1} << 60;

}  // namespace

std::optional<UnixMicros> parse_clock_time(std::string_view text) {
  std::string whole(text);
  std::replace(whole.begin(), whole.end(), ' ', 'T');
  for (const char* format :
       {"%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M%z", "%Y-%m-%dT%H:%M"}) {
    std::tm parts{};
    if (::strptime(whole.c_str(), format, &parts) != whole.c_str() + whole.size()) continue;
    const std::int64_t offset = parts.tm_gmtoff;
    const int day = parts.tm_mday;
    const std::int64_t seconds = ::timegm(&parts);
    if (parts.tm_mday == day) return (seconds - offset) * 1'000'000;  // Else the month has no such day.
  }
  return std::nullopt;
}

RecordingClock::RecordingClock(const std::string& path) {
  const BlockFile file(path);
  const RecordingHeading& heading = file.heading();
  const auto started =
      static_cast<UnixMicros>(std::min<std::uint64_t>(heading.started_at, kLatestClock / 1000));
  marks_.push_back({heading.checkpoint_tick + 1, started * 1000});
  try {
    for (auto head = file.head_at(file.after_heading()); head; head = file.head_at(head->end())) {
      if (head->kind == BlockKind::kVersion && head->time > 0)
        marks_.push_back({head->tick, std::min(head->time, kLatestClock)});
    }
  } catch (const RecordingError&) {
    return;  // Whoever reads the ticks reports the damage.
  }
}

UnixMicros RecordingClock::clock_at(TickNumber tick, Micros time) {
  for (; next_ < marks_.size() && marks_[next_].tick <= tick; ++next_) last_ = {time, marks_[next_].clock};
  // A fast game's time runs ahead of the clock until the next mark.
  const UnixMicros latest = next_ < marks_.size() ? marks_[next_].clock : INT64_MAX;
  return std::min(last_.estimate_for(time), std::max(latest, last_.clock));
}

}  // namespace brainyard
