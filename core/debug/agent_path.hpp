// One agent's way through its ticks: what became of each node that it touched, what each read, and the
// commands that it sent.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/debug/candidates.hpp"
#include "core/debug/flow.hpp"
#include "core/debug/readings.hpp"

namespace brainyard::debug {

enum class NodeStatus : std::uint8_t { kSuccess, kFailure, kRunning, kAborted };

std::string_view word_for(NodeStatus status);

struct NodeMark {
  NodeIndex node = 0;
  NodeStatus status = NodeStatus::kAborted;
  TickNumber tick = 0;
  bool entered = false;  // In that tick.
  Reads values;          // Of its last step that read anything.
  std::shared_ptr<const PickChoice> choice;
};

// Both are in order of node.
struct Marks {
  std::vector<NodeMark> own;
  // From earlier ticks, for as long as neither the node nor one above it starts again or is aborted.
  std::vector<NodeMark> earlier;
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
  void arrive(PointIndex point);
  // What that step evaluated for the agent, in order.
  void hear(std::span<const Evaluation* const> step);
  // The pass is over. It began when the batch had `first_command` commands.
  void leave(ChunkRun& run, Row row, std::size_t first_command);
  // The ticks before this one were another agent's.
  void forget_earlier_ticks();
  // The last tick left these marks on another path of the same agent and tree.
  void continue_from(const std::vector<NodeMark>& marks) { keep_for_later({marks}); }

  const TreePlan& plan() const { return *plan_; }
  NodeReader& reader() { return *reader_; }
  bool ran() const { return ran_; }
  // These two end the tick. `running` has the nodes that run after it.
  Marks take_marks(const std::vector<NodeIndex>& running, TickNumber tick);
  std::vector<SentCommand> take_commands() { return std::exchange(commands_, {}); }

 private:
  struct Heard {
    Reads values;
    std::shared_ptr<const PickChoice> choice;
  };

  NodeMark& mark(NodeIndex node);
  const NodeMark* find_mark(NodeIndex node) const;
  void note(const Node& start, Happening what);
  void conclude_step(PointIndex next);
  void mark_transitions(const Node& state, const Node* taken);
  bool still_explains(const NodeMark& earlier) const;
  void keep_for_later(const Marks& marks);

  std::shared_ptr<const TreePlan> plan_;
  std::optional<NodeReader> reader_;
  std::vector<NodeMark> marks_;
  std::vector<std::uint32_t> mark_places_;  // By node: 0, or 1 + its place in `marks_`.
  // Apart from the marks, since a Schedule or a machine also evaluates for nodes that it does not enter.
  std::map<NodeIndex, Heard> heard_;
  std::vector<NodeMark> earlier_;
  std::vector<NodeIndex> was_running_;
  std::vector<SentCommand> commands_;
  PointIndex last_point_ = kNoPoint;
  bool ran_ = false;
};

}  // namespace brainyard::debug
