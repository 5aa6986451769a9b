// The properties that every scenario must have. Each check tells the story up to the first difference.
#pragma once

#include <optional>
#include <set>

#include "tests/sim/scenario.hpp"

namespace brainyard::reference {
struct World;
}

namespace brainyard::sim {

reference::World reference_for(const Scenario& scenario);
// The engine splits a tick by the size of its trees. A large branch that never runs gives each chunk a job.
Scenario with_ballast(Scenario scenario);

// How often the engine skipped an agent that the reference ticked.
struct Sleep {
  std::uint64_t agent_ticks = 0;
  std::uint64_t asleep = 0;
};

// Commands, error codes, blackboards and running nodes, for each agent after each tick.
std::optional<std::string> differs_from_reference(const Scenario& scenario, Sleep& sleep);

// The kinds of node that the reference runs in a scenario, with no command answered.
std::set<std::string> kinds_run_in(const Scenario& scenario);

// Replies, byte for byte, and blackboards, with the world replaced by its snapshot between ticks.
std::optional<std::string> differs_when_restored(const Scenario& scenario);

// Replies and snapshots, byte for byte, between 1, 2 and 4 threads. `most_jobs` is raised to the most that
// one tick was split into.
std::optional<std::string> differs_across_threads(const Scenario& scenario, std::size_t& most_jobs);

// Outcomes and blackboards, with the world moved to and fro between its trees and ones that do the same.
std::optional<std::string> differs_after_inert_reloads(const Scenario& scenario);

// With the world moved between unrelated trees, each awaited command is answered, cancelled once, or listed.
std::optional<std::string> loses_commands_in_reloads(const Scenario& scenario);

// The same, with the world moved between the two sets of rules.
std::optional<std::string> loses_commands_between_rules(const Scenario& scenario);

}  // namespace brainyard::sim
