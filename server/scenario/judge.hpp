// Compares what happened in a step with what its author expected.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/engine/world.hpp"
#include "server/scenario/scenario.hpp"

namespace brainyard::scenario {

struct SentCommand {
  Micros time = 0;
  AgentId agent = 0;
  bool cancels = false;
  std::string action;   // Of a cancellation: that of the command cancelled.
  Value args;           // A map, or null.
  TickNumber tick = 0;  // In which the agent sent it.
};

struct SeenError : TickError {
  TickNumber tick = 0;
};

struct StepRecord {
  std::vector<SentCommand> commands;
  std::vector<SeenError> errors;
  Micros first_tick = 0;
  Micros last_tick = 0;
};

struct Failure {
  Position position;
  std::string message;
  std::optional<AgentId> agent;      // Whose state would help to understand it.
  std::vector<std::string> details;  // A line each.
  std::optional<TickNumber> tick;    // Of the fault or the wrong command.
};

// The first difference, if there is one. `world` is as the step left it.
std::optional<Failure> judge_step(const Step& step, const StepRecord& record,
                                  const std::vector<std::string>& ignored, const World& world);

// Whether a command has these arguments, among others.
bool has_arguments(const Value& wanted, const SentCommand& sent);
bool matches(const CommandPattern& pattern, const SentCommand& sent);

// `attack {"target":9}` or `cancel move_to`.
std::string describe_command(bool cancels, const std::string& action, const Value& args);
// "0.5 s"
std::string describe_time(Micros time);

}  // namespace brainyard::scenario
