// A tick's changes from their wire form, and its outcome as text that a test can compare.
#pragma once

#include <map>
#include <string>

#include "core/engine/tick_input.hpp"
#include "core/engine/tick_output.hpp"

namespace brainyard::test {

// `changes` is a `tick` request without op, world and tick. Throws std::invalid_argument on an unknown field.
TickInput tick_input_of(const Value& changes);

// walk, walk#3 when awaited, walk#3{"speed":2} with arguments. `args` is a map or null.
std::string command_text(std::string_view action, CommandId id, const Value& args);

// Each agent's commands (a cancellation is cancel#3) and then its errors (!script_error), between spaces.
std::map<AgentId, std::string> outcome_by_agent(const TickOutput& output);

// The same on one line. Agents other than 1 are named: "cancel#1 sit; 2: wander; 7: !unknown_agent".
std::string outcome_text(const TickOutput& output);

}  // namespace brainyard::test
