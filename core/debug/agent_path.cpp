#include "core/debug/agent_path.hpp"

#include <algorithm>

namespace brainyard::debug {
namespace {

void sort_by_node(std::vector<NodeMark>& marks) {
  std::sort(marks.begin(), marks.end(), [](const NodeMark& a, const NodeMark& b) { return a.node < b.node; });
}

}  // namespace

std::string_view word_for(NodeStatus status) {
  constexpr std::string_view kWords[] = {"success", "failure", "running", "aborted"};
  return kWords[static_cast<std::size_t>(status)];
}

void AgentPath::use_tree(const std::shared_ptr<const Library>& library, const Program& program) {
  if (plan_ && &plan_->program() == &program) return;
  plan_ = std::make_shared<TreePlan>(library, program);
  reader_.emplace(plan_);
  marks_.clear();
  heard_.clear();
  forget_earlier_ticks();
  mark_places_.assign(program.nodes.size(), 0);
}

void AgentPath::forget_earlier_ticks() {
  was_running_.clear();
  earlier_.clear();
}

NodeMark& AgentPath::mark(NodeIndex node) {
  std::uint32_t& place = mark_places_[node];
  if (place == 0) {
    marks_.push_back({node});
    place = static_cast<std::uint32_t>(marks_.size());
  }
  return marks_[place - 1];
}

const NodeMark* AgentPath::find_mark(NodeIndex node) const {
  return mark_places_[node] == 0 ? nullptr : &marks_[mark_places_[node] - 1];
}

// A node that is entered counts as aborted until it ends, or turns out to be running.
void AgentPath::note(const Node& start, Happening what) {
  follow_jumps(start, what, [this](const Node& node, Happening happened) {
    NodeMark& own = mark(node.index);
    own.entered |= happened == Happening::kEntered;
    own.status = happened == Happening::kEntered     ? NodeStatus::kAborted
                 : happened == Happening::kSucceeded ? NodeStatus::kSuccess
                                                     : NodeStatus::kFailure;
  });
}

void AgentPath::arrive(PointIndex point) {
  ran_ = true;
  conclude_step(point);
  last_point_ = point;
  if (const Node* head = plan_->entrance(point)) note(*head, Happening::kEntered);
  const Program& program = plan_->program();
  if (const Node* node = stepping_node(program, program.points[point])) mark(node->index);
}

void AgentPath::conclude_step(PointIndex next) {
  if (last_point_ == kNoPoint) return;
  const Program& program = plan_->program();
  const Node* node = stepping_node(program, program.points[std::exchange(last_point_, kNoPoint)]);
  if (node && (next == node->on_success || next == node->on_failure))
    note(*node, result_of(next == node->on_success));
}

void AgentPath::hear(std::span<const Evaluation* const> step) {
  const std::vector<Node>& nodes = plan_->program().nodes;
  const Node *offered = nullptr, *taken = nullptr;
  std::map<NodeIndex, Heard> heard;
  for (const Evaluation* evaluation : step) {
    const Node& node = nodes[evaluation->node];
    if (evaluation->kind == Evaluation::Kind::kOffered) {
      offered = &node;
    } else if (evaluation->kind == Evaluation::Kind::kTaken) {
      taken = &node;
    } else if (evaluation->kind == Evaluation::Kind::kPicked) {
      if (std::optional<PickChoice> choice = choice_of(plan_->source(node), step))
        heard[node.index].choice = std::make_shared<const PickChoice>(std::move(*choice));
    } else {
      Reads& values = heard[node.index].values;
      for (const Read& read : evaluation->reads) {
        if (evaluation->kind != Evaluation::Kind::kForCandidate || !is_about_candidate(read))
          add_read(values, read);
      }
    }
  }
  for (auto& [node, own] : heard) heard_[node] = std::move(own);
  if (offered) mark_transitions(*offered, taken);
}

// A machine tries its own transitions to other states, and then the state's, until one is taken.
void AgentPath::mark_transitions(const Node& state, const Node* taken) {
  for (const Node* holder : {state.parent, &state}) {
    for (const Node* child : holder->children) {
      if (!plan_->is(*child, Role::kTransition)) continue;
      if (holder != &state && plan_->label(*child) == plan_->label(state)) continue;
      mark(child->index).status = child == taken ? NodeStatus::kSuccess : NodeStatus::kFailure;
      if (child == taken) return;
    }
  }
}

void AgentPath::leave(ChunkRun& run, Row row, std::size_t first_command) {
  // An agent that falls asleep after the tree's opening tests is taken from the queue at its end unseen.
  conclude_step(run.program.finished);
  const AgentId agent = run.chunk.ids[row];
  for (const Command& command : std::span(run.batch.commands).subspan(first_command)) {
    if (command.agent != agent) continue;
    SentCommand& sent = commands_.emplace_back();
    sent.id = run.batch.id_of(command);
    if (command.action == kCancel) continue;
    sent.action = run.text_of(command.action);
    for (const Argument& argument : run.batch.arguments_of(command))
      sent.args.push_back({Value::string(run.text_of(argument.name)).as_key(), argument.value});
  }
}

bool AgentPath::still_explains(const NodeMark& earlier) const {
  const NodeMark* own = find_mark(earlier.node);
  if (own && (own->status != NodeStatus::kRunning || heard_.contains(earlier.node))) return false;
  for (const Node* node = &plan_->program().nodes[earlier.node]; node; node = node->parent) {
    const NodeMark* above = find_mark(node->index);
    if (above && (above->entered || above->status == NodeStatus::kAborted)) return false;
  }
  return true;
}

// What was aborted is no reason for what the agent does next, and neither is anything below it.
void AgentPath::keep_for_later(const Marks& marks) {
  earlier_ = marks.earlier;
  NodeIndex aborted_until = 0;
  for (const NodeMark& own : marks.own) {
    if (own.status == NodeStatus::kAborted)
      aborted_until = std::max(aborted_until, plan_->program().nodes[own.node].end);
    if (own.node >= aborted_until && (own.status != NodeStatus::kRunning || !own.values.empty()))
      earlier_.push_back(own);
  }
  sort_by_node(earlier_);
}

Marks AgentPath::take_marks(const std::vector<NodeIndex>& running, TickNumber tick) {
  for (const NodeIndex node : was_running_) mark(node);
  for (const NodeIndex node : running) mark(node).status = NodeStatus::kRunning;
  was_running_ = running;
  ran_ = false;
  std::erase_if(earlier_, [this](const NodeMark& earlier) { return !still_explains(earlier); });
  for (NodeMark& own : marks_) {
    mark_places_[own.node] = 0;
    own.tick = tick;
    if (const auto heard = heard_.find(own.node); heard != heard_.end()) {
      own.values = std::move(heard->second.values);
      own.choice = std::move(heard->second.choice);
    }
  }
  heard_.clear();
  Marks marks{std::exchange(marks_, {}), std::exchange(earlier_, {})};
  sort_by_node(marks.own);
  keep_for_later(marks);
  return marks;
}

}  // namespace brainyard::debug
