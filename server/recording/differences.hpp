// Compares two outputs of one tick by what they say, however they are batched and their words numbered.
#pragma once

#include <optional>
#include <vector>

#include "core/engine/tick_output.hpp"

namespace brainyard {

// The same commands and errors, in the same order.
bool same_outputs(const TickOutput& a, const TickOutput& b);

enum class Likeness : std::uint8_t {
  kExact,
  // For other brains: an error's message, which has line numbers, may differ. And errors are not compared at
  // all if a list was cut short, since one agent's new fault pushes another's off the end.
  kBehaviour,
};

// The agents whose own commands or errors differ, by id.
std::vector<AgentId> differing_agents(const TickOutput& a, const TickOutput& b, Likeness likeness);

// {"commands": [...], "errors": [...]}, as in a trace. With no agent, the errors that name none.
Value agent_output(const TickOutput& output, std::optional<AgentId> agent);

// The agent of the first command that is not in the same place in both, if there is one.
std::optional<AgentId> first_misplaced_agent(const TickOutput& a, const TickOutput& b);

}  // namespace brainyard
