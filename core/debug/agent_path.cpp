#include "core/debug/agent_path.hpp"

#include <algorithm>

namespace brainyard::debug {

void AgentPath::use_tree(const std::shared_ptr<const Library>& library, const Program& program) {
  if (plan_ && &plan_->program() == &program) return;
  plan_ = std::make_shared<TreePlan>(library, program);
  reader_.emplace(plan_);
  marks_.clear();
  was_running_.clear();
  mark_places_.assign(program.nodes.size(), 0);
}

NodeMark& AgentPath::mark(NodeIndex node) {
  std::uint32_t& place = mark_places_[node];
  if (place == 0) {
    marks_.push_back({node});
    place = static_cast<std::uint32_t>(marks_.size());
  }
  return marks_[place - 1];
}

// A node that is entered counts as aborted until it ends, or turns out to be running.
void AgentPath::note(const Node& start, Happening what) {
  follow_jumps(start, what, [this](const Node& node, Happening happened) {
    mark(node.index).status = happened == Happening::kEntered     ? NodeStatus::kAborted
                              : happened == Happening::kSucceeded ? NodeStatus::kSuccess
                                                                  : NodeStatus::kFailure;
  });
}

void AgentPath::arrive(ChunkRun& run, Row row, PointIndex point) {
  arrived_earlier(run, row, point);
  const Point& here = run.program.points[point];
  if (here.signal == Signal::kResume && stepping_node(run.program, here) &&
      plan_->is(*here.node, Role::kStateMachine)) {
    offer_transitions(Agent(run, *here.node, row));
  }
}

void AgentPath::arrived_earlier(ChunkRun& run, Row row, PointIndex point) {
  ran_ = true;
  conclude_step(run, row, point);
  last_point_ = point;
  if (const Node* head = plan_->entrance(point)) note(*head, Happening::kEntered);
  const Point& here = run.program.points[point];
  const Node* node = stepping_node(run.program, here);
  if (!node) return;
  NodeMark& own = mark(node->index);
  if (here.signal == Signal::kEnter || here.signal == Signal::kResume)
    own.values = reader_->read(Agent(run, *node, row)).values;
}

void AgentPath::conclude_step(ChunkRun& run, Row row, PointIndex next) {
  if (last_point_ == kNoPoint) return;
  const Node* node = stepping_node(run.program, run.program.points[std::exchange(last_point_, kNoPoint)]);
  if (!node) return;
  if (offering_state_) conclude_transitions(Agent(run, *node, row), next);
  if (next == node->on_success || next == node->on_failure) note(*node, result_of(next == node->on_success));
}

void AgentPath::offer_transitions(const Agent& machine) {
  const std::int64_t at = machine.child_cursor(0);
  if (at <= 0 || cursor::is_restart(at)) return;
  offering_state_ = &plan_->program().nodes[cursor::node_of(at)];
  offers_.clear();
  for (const Node* holder : {&machine.node(), offering_state_}) {
    for (const Node* child : holder->children) {
      if (!plan_->is(*child, Role::kTransition)) continue;
      const Value& args = plan_->source(*child).args;
      if (holder != offering_state_ && args.field("to").as_string() == plan_->label(*offering_state_))
        continue;
      const Agent agent(machine.run(), *child, machine.row());
      Reading reading = reader_->read(agent);
      bool may_pass = reading.holds.value_or(true);
      if (const std::string_view on = args.field("on").as_string(); !on.empty()) {
        const bool waits = agent.find_event(on) != nullptr;
        reading.values.push_back({Value::string("event." + std::string(on)), Value::boolean(waits)});
        may_pass = may_pass && waits;
      }
      mark(child->index) = {child->index, NodeStatus::kFailure, std::move(reading.values)};
      offers_.push_back({child, may_pass});
    }
  }
}

// The machine leaves no trace of which it took, so it is the first that could pass and leads where it went.
void AgentPath::conclude_transitions(const Agent& machine, PointIndex next) {
  const Node& left = *std::exchange(offering_state_, nullptr);
  if (next == plan_->program().cursor_points[cursor::resuming(left.index)]) return;
  const std::vector<CellInfo>& cells = machine.node().cells;
  const auto current = std::find_if(cells.begin(), cells.end(),
                                    [](const CellInfo& cell) { return cell.unit == Unit::kChild; });
  const auto place = static_cast<std::size_t>(machine[WordCell{current->index}]);
  if (place >= machine.node().children.size()) return;
  const std::string_view target = plan_->label(*machine.node().children[place]);
  for (const Offer& offer : offers_) {
    if (!offer.may_pass || plan_->source(*offer.transition).args.field("to").as_string() != target) continue;
    mark(offer.transition->index).status = NodeStatus::kSuccess;
    return;
  }
}

void AgentPath::leave(ChunkRun& run, Row row, std::size_t first_command) {
  // An agent that falls asleep after the tree's opening tests is taken from the queue at its end unseen.
  conclude_step(run, row, run.program.finished);
  const NameTable& words = *run.world.library->words;
  const auto text_of = [&](Word word) -> const std::string& {
    return word < words.size() ? words[word] : run.batch.own_words[word - words.size()];
  };
  const AgentId agent = run.chunk.ids[row];
  for (const Command& command : std::span(run.batch.commands).subspan(first_command)) {
    if (command.agent != agent) continue;
    SentCommand& sent = commands_.emplace_back();
    sent.id = run.batch.id_of(command);
    if (command.action == kCancel) continue;
    sent.action = text_of(command.action);
    for (const Argument& argument : run.batch.arguments_of(command))
      sent.args.push_back({Value::string(text_of(argument.name)).as_key(), argument.value});
  }
}

std::vector<NodeMark> AgentPath::take_marks(const std::vector<NodeIndex>& running) {
  for (const NodeIndex node : was_running_) mark(node);
  for (const NodeIndex node : running) mark(node).status = NodeStatus::kRunning;
  was_running_ = running;
  ran_ = false;
  for (const NodeMark& one : marks_) mark_places_[one.node] = 0;
  std::vector<NodeMark> marks(std::make_move_iterator(marks_.begin()), std::make_move_iterator(marks_.end()));
  marks_.clear();
  std::sort(marks.begin(), marks.end(), [](const NodeMark& a, const NodeMark& b) { return a.node < b.node; });
  return marks;
}

}  // namespace brainyard::debug
