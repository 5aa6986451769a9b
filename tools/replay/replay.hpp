// Plays one world's consecutive files, and reports how the replay differs from what was recorded.
#pragma once

#include <optional>
#include <span>

#include "server/recording/recorded_brains.hpp"

namespace brainyard {

struct ReplayOptions {
  TickNumber from_tick = 0;  // Where tracing and substitutes begin.
  TickNumber to_tick = UINT64_MAX;
  std::optional<AgentId> traced;
  std::uint64_t details = 20;  // The agents whose commands are given both ways.
};

// Whether `next` starts from the state in which `before` ends.
bool continues(const RecordingSummary& before, const RecordingSummary& next);

// One of the `runs` of `replay --json`. Each file must continue the one before, and be named by its path.
Value replay_run(std::span<const RecordingSummary> files, RecordedBrains& brains,
                 const ReplayOptions& options);

}  // namespace brainyard
