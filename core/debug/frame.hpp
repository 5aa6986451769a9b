// An agent at the end of one tick. It is made on the world's thread, and turned into JSON on another.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/debug/agent_path.hpp"
#include "core/engine/world_state.hpp"

namespace brainyard::debug {

struct Condition {
  NodeIndex node = 0;
  Reading reading;
};

// Why an agent stands where it does, whether or not it ran.
struct Explanation {
  std::vector<Condition> conditions;
  std::vector<std::string> wakes_on;
};

struct Frame {
  std::uint64_t bytes() const;  // Roughly.

  TickNumber tick = 0;
  Micros time = 0;
  Value version;
  AgentDetails agent;  // Without `running`.
  Micros wakes_at = kNever;
  std::vector<NodeIndex> running;
  std::vector<QueuedEvent> events;

  bool ran = false;
  std::vector<NodeMark> nodes;
  std::vector<SentCommand> commands;
  Value vars_before;  // Null if they are not known.
  std::vector<TickError> errors;
  std::vector<std::string> log;
};

struct Present {
  std::shared_ptr<const Frame> frame;  // Null if the agent is not there.
  Explanation explanation;
};

using Frames = std::vector<std::shared_ptr<const Frame>>;

// The agent as it stands, with what `path` saw of the tick. The path is then ready for the next.
Frame take_frame(const WorldState& world, Location at, AgentPath& path, Value vars);
void add_reports(Frame& frame, const TickReport& report);
Explanation explain(const WorldState& world, Location at, NodeReader& reader, Bystander& bystander);

}  // namespace brainyard::debug
