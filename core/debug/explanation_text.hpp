// The one explanation that the command line and the log give: an indented path through an agent's tree. Each
// line has a node's result, its file and line, what it is, and what it read. docs/explanations.md has
// examples.
#pragma once

#include <string>
#include <vector>

#include "core/debug/frame.hpp"

namespace brainyard::debug {

using Lines = std::vector<std::string>;

// What happened in the frame's tick. `plan` must be of the frame's tree and version.
Lines explain_tick(const TreePlan& plan, const Frame& frame);
// The same, with the results of earlier ticks that put the agent where it is, and with all its timers.
Lines explain_history(const TreePlan& plan, const Frame& frame);
// Where an agent that nobody has watched stands, and what its conditions would read now. Empty if it is not
// there.
Lines explain_agent(const WorldState& world, AgentId agent);
// The way to a fault of the last tick. Empty if it was no node's, or the agent has another tree by now.
Lines explain_fault(const WorldState& world, const TickError& error);

}  // namespace brainyard::debug
