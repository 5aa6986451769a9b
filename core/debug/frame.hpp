// An agent at the end of one tick. It is made on the world's thread, and turned into JSON on another.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/debug/agent_path.hpp"
#include "core/debug/timers.hpp"
#include "core/engine/world_state.hpp"

namespace brainyard::debug {

struct Condition {
  NodeIndex node = 0;
  Reading reading;
};

// Why an agent stands where it does, whether or not it ran. All of it is read after the tick.
struct Explanation {
  std::vector<Condition> conditions;
  std::vector<std::string> wakes_on;
};

struct Fault {
  ErrorCode code = ErrorCode::kScriptError;
  std::string message;
  std::optional<NodeIndex> node;
};

struct ScopeVariables {
  NodeIndex node = 0;
  Value vars;  // A map.
};

// A shared or group variable, or an entity's fact, that a node read.
struct OutsideRead {
  Read read;
  std::optional<Value> was;  // If it was different when it was last seen.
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
  std::vector<ScopeVariables> scopes;  // Those that are running.
  std::vector<Timer> timers;
  std::vector<ThreatTable> threats;

  // The tick of the watch's frame before this. The agent slept between the two, and nothing about it changed.
  std::optional<TickNumber> previous;
  bool spawned = false;
  Value reloaded_from;  // The version of the tick before, if that was another.

  bool ran = false;
  std::vector<NodeMark> nodes;
  std::vector<NodeMark> earlier;  // See Marks.
  std::vector<OutsideRead> outside;
  std::vector<SentCommand> commands;
  Value vars_before;  // Null if they are not known.
  std::vector<Fault> errors;
  std::vector<std::string> log;
};

struct Present {
  std::shared_ptr<const Frame> frame;  // Null if the agent is not there.
  Explanation explanation;
};

using Frames = std::vector<std::shared_ptr<const Frame>>;

// The agent as it stands, with what `path` saw of the tick. The path is then ready for the next.
Frame take_frame(const WorldState& world, Location at, AgentPath& path, Value vars, Bystander& bystander);
void add_reports(Frame& frame, const TickReport& report, const Program& program);
// Without `was`.
std::vector<OutsideRead> outside_reads(const Frame& frame);
bool is_outside(const Read& read);
// Whether an agent that is there after this tick came in it.
bool is_spawned(AgentId agent, const TickInput& input, const TickReport& report);
// Nothing unless the error is a fault of one of the tree's own nodes.
std::optional<NodeIndex> faulted_node(const TickError& error, const Program& program);
Explanation explain(const WorldState& world, Location at, NodeReader& reader, Bystander& bystander);

}  // namespace brainyard::debug
