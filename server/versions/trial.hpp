// Judges a new version for its first --rollback-window seconds.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/storage/version.hpp"
#include "server/versions/reload_options.hpp"
#include "server/worlds/running_ticks.hpp"

namespace brainyard {

// Faults for each agent run.
double fault_rate(const Version& version);

struct Trial {
  struct Verdict {
    bool over = false;
    std::string failure;  // Why the version must go, as the rest of a sentence about it.
  };

  // Take `running` before calling, so that a tick that it lacks has had its faults counted.
  Verdict judge(const ReloadOptions& options, const std::vector<RunningTick>& running, Instant now) const;

  std::shared_ptr<Version> version;
  // Without it, as for files that changed while the server was down, faults are not judged.
  std::optional<double> former_fault_rate;
  Instant ends;
  std::uint64_t crashes = 0;
};

}  // namespace brainyard
