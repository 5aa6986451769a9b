#include "server/versions/trial.hpp"

#include <fmt/core.h>

namespace brainyard {

double fault_rate(const Version& version) {
  const std::uint64_t runs = version.agents_run;
  return runs == 0 ? 0 : static_cast<double>(version.faults) / static_cast<double>(runs);
}

Trial::Verdict Trial::judge(const ReloadOptions& options, const std::vector<RunningTick>& running,
                            Instant now) const {
  bool over = now > ends;
  for (const RunningTick& tick : running) {
    if (tick.version != version->hash || tick.began > ends) continue;
    if (tick.stuck || tick.seconds >= options.rollback_window)
      return {true, fmt::format("has spent {:.1f} s in one tick of world '{}'", tick.seconds, tick.world)};
    over = false;  // This tick is part of the trial.
  }
  const double rate = fault_rate(*version);
  if (former_fault_rate && version->faults >= options.rollback_faults &&
      rate > 2 * *former_fault_rate + options.rollback_rate) {
    return {true, fmt::format("has {:.3g} faults for each agent run, against {:.3g} before it", rate,
                              *former_fault_rate)};
  }
  return {over, ""};
}

}  // namespace brainyard
