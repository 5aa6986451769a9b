#include "server/worlds/watchdog.hpp"

#include <algorithm>

#include "server/storage/world_archive.hpp"

namespace brainyard {
namespace {

constexpr double kWatchdogRoundSeconds = 0.1;

}  // namespace

Watchdog::Watchdog(const HostSetup& setup, HostThreads& threads) : setup_(setup), threads_(threads) {
  if (setup.threaded) plan_round();
}

std::vector<RunningTick> Watchdog::stuck_ticks() const {
  std::vector<RunningTick> ticks = threads_.running_ticks();
  std::erase_if(ticks, [](const RunningTick& tick) { return !tick.stuck; });
  return ticks;
}

bool Watchdog::is_stuck(const std::string& world) const {
  return std::ranges::any_of(stuck_ticks(),
                             [&world](const RunningTick& tick) { return tick.world == world; });
}

void Watchdog::plan_round() {
  threads_.alarms.set(SteadyClock::now() + duration_of(kWatchdogRoundSeconds), [this](Alarm) {
    const double limit = setup_.options.stuck_after;
    for (const RunningTick& tick : threads_.age_ticks(kWatchdogRoundSeconds, limit)) {
      ++times_stuck_;
      write_log(LogLevel::kError, fmt::format("a tick is stuck: it has run for {} s (--stuck-after)", limit),
                {{"world", tick.world}, {"tick", std::to_string(tick.tick)}, {"version", tick.version}});
      if (setup_.archive && setup_.archive->shared()) release(tick);
    }
    plan_round();
  });
}

// If the tick ends first, the world is dropped from memory and may be opened again here, so it must not be
// released late. If releasing fails, this tries again.
void Watchdog::release(const RunningTick& tick) {
  threads_.send_to_store([this, tick] {
    const auto same = [&tick](const RunningTick& other) {
      return other.began == tick.began && other.world == tick.world;
    };
    const auto still_stuck = [&] { return std::ranges::any_of(stuck_ticks(), same); };
    tick.stored->drop(still_stuck);
    if (!tick.stored->empty() && still_stuck())
      threads_.alarms.set(SteadyClock::now() + std::chrono::seconds(1),
                          [this, tick](Alarm) { release(tick); });
  });
}

}  // namespace brainyard
