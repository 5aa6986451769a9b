// One agent's way through one tick: what became of each node that it touched, and the commands that it sent.
#pragma once

#include <memory>
#include <vector>

#include "core/debug/flow.hpp"
#include "core/debug/readings.hpp"

namespace brainyard::debug {

enum class NodeStatus : std::uint8_t { kSuccess, kFailure, kRunning, kAborted };

struct NodeMark {
  NodeIndex node = 0;
  NodeStatus status = NodeStatus::kAborted;
  std::vector<MapEntry> values;
};

struct SentCommand {
  std::string action;  // Empty for a cancellation.
  CommandId id = 0;
  std::vector<MapEntry> args;
};

class AgentPath {
 public:
  // Call as each pass over the agent's chunk begins, and between ticks for the tree that it then has.
  void use_tree(const std::shared_ptr<const Library>& library, const Program& program);
  // The agent is about to take the step at this point.
  void arrive(ChunkRun& run, Row row, PointIndex point);
  // The same for a step that it has already taken in this pass. Its values are read as they are now.
  void arrived_earlier(ChunkRun& run, Row row, PointIndex point);
  // The pass is over. It began when the batch had `first_command` commands.
  void leave(ChunkRun& run, Row row, std::size_t first_command);

  const TreePlan& plan() const { return *plan_; }
  NodeReader& reader() { return *reader_; }
  bool ran() const { return ran_; }
  // These two end the tick. `running` has the nodes that run after it, and the marks come in order of node.
  std::vector<NodeMark> take_marks(const std::vector<NodeIndex>& running);
  std::vector<SentCommand> take_commands() { return std::exchange(commands_, {}); }

 private:
  struct Offer {
    const Node* transition;
    bool may_pass;
  };

  NodeMark& mark(NodeIndex node);
  void note(const Node& start, Happening what);
  void conclude_step(ChunkRun& run, Row row, PointIndex next);
  void offer_transitions(const Agent& machine);
  void conclude_transitions(const Agent& machine, PointIndex next);

  std::shared_ptr<const TreePlan> plan_;
  std::optional<NodeReader> reader_;
  std::vector<NodeMark> marks_;
  std::vector<std::uint32_t> mark_places_;  // By node: 0, or 1 + its place in `marks_`.
  std::vector<NodeIndex> was_running_;
  std::vector<SentCommand> commands_;
  PointIndex last_point_ = kNoPoint;
  // A machine reads its transitions without entering them. These are the ones that its last step could take.
  std::vector<Offer> offers_;
  const Node* offering_state_ = nullptr;
  bool ran_ = false;
};

}  // namespace brainyard::debug
