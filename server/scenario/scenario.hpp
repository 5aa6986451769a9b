// A designer's test of a tree: what the game says, step by step, and what the agents should do about it.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/tick_input.hpp"
#include "core/limits.hpp"
#include "core/load/diagnostic.hpp"
#include "core/load/file_names.hpp"

namespace brainyard::scenario {

constexpr std::string_view kFileSuffix = ".test.json";

inline bool is_scenario_file(std::string_view path) { return has_extension(path, kFileSuffix); }

// A scenario's path as the name of the tree beside it. Any other path stays as it is.
inline std::string without_suffix(const std::string& path) {
  return path.substr(0, path.size() - (is_scenario_file(path) ? kFileSuffix.size() : 0));
}
constexpr std::uint64_t kMostStepTicks = 100000;
constexpr std::uint64_t kMostSeeds = 10000;

// How the game ends an awaited command.
struct Answer {
  bool success = true;
  Value values;                // A list, or null.
  Value set;                   // Variables that change as it ends: a map, or null.
  Micros after = 0;            // From when the game got the command; kNever leaves it to the steps.
  std::string after_argument;  // If not empty, the argument that gives those seconds.
  Value args;                  // It is only for commands with these arguments: a map, or null.
  Position position;
};

// By action; "*" stands for the others. The first answer that fits a command is used.
using Answers = std::map<std::string, std::vector<Answer>>;

// Ends the agent's oldest awaited command of that action.
struct Result {
  Position position;
  AgentId agent = 0;
  std::string action;
  Answer answer;
};

struct CommandPattern {
  Position position;
  std::optional<AgentId> agent;  // Nothing matches any.
  bool cancels = false;
  std::string action;
  Value args;  // Those that matter: a map, or null.
};

// All of one agent's commands in a step.
struct ExpectedCommands {
  Position position;
  std::vector<CommandPattern> commands;
};

// Both ends are included.
struct Range {
  double least = 0;
  double most = 0;
};

// How often a command is sent in a step. Times are in seconds.
struct ExpectedCount {
  CommandPattern command;
  // These hold for each seed.
  std::optional<Range> count;
  std::optional<Range> first;  // From the step's first tick.
  std::optional<Range> gap;    // From one to the next of the same agent.
  // These hold over all the seeds.
  std::optional<Range> mean_count;
  std::optional<Range> mean_gap;
  std::map<std::string, Range> mean_args;
};

struct ExpectedState {
  Position position;
  AgentId agent = 0;
  std::string state;
};

struct ExpectedVariable {
  Position position;
  AgentId agent = 0;
  std::string key;
  Value value;
};

struct ExpectedError {
  Position position;
  std::string text;
};

struct Step {
  Position position;
  std::string note;
  std::uint64_t ticks = 1;

  // For the first of its ticks.
  TickInput changes;
  std::vector<Result> results;
  Answers answers;  // From this step on.

  // Over all of them.
  std::map<AgentId, ExpectedCommands> expected;
  std::optional<Position> expects_no_others;  // Agents that `expected` leaves out must be silent.
  std::vector<CommandPattern> included;
  std::vector<CommandPattern> excluded;
  std::vector<ExpectedCount> counts;
  std::vector<ExpectedState> states;
  std::vector<ExpectedVariable> variables;
  std::vector<ExpectedError> errors;
};

struct Scenario {
  std::string name;
  std::uint64_t seed = 0;
  std::uint64_t seeds = 1;  // It is played once with each seed from `seed` on.
  Micros tick_length = 1000000;
  Micros reply_delay = 0;  // How long a command takes to reach the game.
  Answers answers;
  std::vector<std::string> ignored;  // Actions that `expected` need not list.
  std::vector<Step> steps;           // The first one spawns the agents.
};

// `tree` is the one that the file lies beside. A file with an error gives no scenario.
// `now_and_then` is called often, if it is set. It may throw, to end a reading that has taken too long.
std::vector<Scenario> read_scenarios(std::string_view bytes, const std::string& file, const std::string& tree,
                                     const Limits& limits, Diagnostics& diagnostics,
                                     const std::function<void()>& now_and_then = {});

}  // namespace brainyard::scenario
