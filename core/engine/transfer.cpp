#include "core/engine/transfer.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace brainyard {

std::int64_t shifted(std::int64_t moment, std::int64_t by) {
  constexpr std::int64_t kFarthest = 16 * kLatestTime;
  return std::clamp(moment, -kFarthest, kFarthest) + by;
}

Value shift_timers(const Value& timers, Micros by) {
  std::vector<Value> moved;
  for (const Value& timer : timers.as_list()) {
    std::vector<Value> items(timer.as_list().begin(), timer.as_list().end());
    if (!items.empty()) items.front() = Value::number(items.front().as_number() + static_cast<double>(by));
    moved.push_back(Value::list(std::move(items)));
  }
  return Value::list(std::move(moved));
}

struct Transfer::Cargo {
  const WordColumns& old;
  std::size_t old_row;
  Chunk& chunk;
  Row row;
  ClockShift shift;
};

Transfer::Transfer(Outline before, const Program& after, bool same_files)
    : before_(std::move(before)), nodes_(before_.nodes.size()), value_moves_(before_.value_cells, kNoSlot) {
  same_files = same_files && nodes_.size() == after.nodes.size();
  std::vector<NodeIndex> matches(nodes_.size());
  std::iota(matches.begin(), matches.end(), 0);
  if (!same_files) matches = match_nodes(before_, outline_of(after));

  std::vector<bool> places_taken(after.nodes.size());
  for (NodeIndex index = 0; index < nodes_.size(); ++index) {
    nodes_[index].match = matches[index];
    place_node(index, after, places_taken);
  }
  for (NodeIndex index = 0; index < nodes_.size(); ++index) {
    const OutlineNode& node = before_.nodes[index];
    NodePlan& plan = nodes_[index];
    if (node.parent != kNoNode) {
      const OutlineNode& parent = before_.nodes[node.parent];
      const NodePlan& parents = nodes_[node.parent];
      plan.restart = parents.restart;
      plan.in_background = parents.in_background;
      plan.owner = parent.has_strands() ? node.parent : parents.owner;
      if (!parent.has_strands())
        plan.above = parents.words.empty() && parents.added_values.empty() ? parents.above : node.parent;
    }
    plan.in_background |= node.flow == Flow::kBackground;
    if (plan.restart == kNoNode && !keeps_running(index, after, same_files)) {
      plan.restart = restarts_alone(index, after) ? index : node.parent;
    }
    may_restart_ |= plan.restart != kNoNode;
    renumbers_ |= plan.match != index;
    if (plan.match == kNoNode) continue;
    plan_cells(node.cells, after.nodes[plan.match].cells, plan.words);
    identity_ &= node.strand.index == after.nodes[plan.match].strand.index;
  }
  std::vector<WordMove> none;
  plan_cells(before_.shared_cells, after.shared_cells, none);
  identity_ &= !renumbers_ && !may_restart_ && nodes_.size() == after.nodes.size() &&
               before_.passing_words == after.passing_words && before_.lasting_words == after.lasting_words;
}

// New stateless nodes may have been put between a node and its parent.
void Transfer::place_node(NodeIndex index, const Program& after, std::vector<bool>& places_taken) {
  NodePlan& plan = nodes_[index];
  const NodeIndex parent = before_.nodes[index].parent;
  if (plan.match == kNoNode || (parent != kNoNode && nodes_[parent].match == kNoNode)) return;
  const Node* wanted = parent == kNoNode ? nullptr : &after.nodes[nodes_[parent].match];
  const Node* child = &after.nodes[plan.match];
  while (child->parent && child->parent != wanted && child->parent->flow == Flow::kJumps)
    child = child->parent;
  if (child->parent != wanted || (index == 0 && child->index != 0)) return;
  // Two that ran side by side cannot share one strand.
  if (wanted && wanted->flow == Flow::kStrandEach && places_taken[child->index]) return;
  places_taken[child->index] = wanted && wanted->flow == Flow::kStrandEach;
  plan.fits = true;
  plan.place = child->place;
}

// A node that is gone or has moved usually takes its parent with it.
bool Transfer::restarts_alone(NodeIndex index, const Program& after) const {
  const NodeIndex parent = before_.nodes[index].parent;
  return nodes_[index].fits || parent == kNoNode ||
         after.nodes[nodes_[parent].match].behavior->traits.outlives_child;
}

bool Transfer::keeps_running(NodeIndex index, const Program& after, bool same_files) {
  if (!nodes_[index].fits) return false;
  const OutlineNode& from = before_.nodes[index];
  const Node& to = after.nodes[nodes_[index].match];
  if (from.flow != to.flow) return false;
  const bool edited = !same_files && from.own_hash != to.own_hash;
  if (edited && !to.behavior->carries_on_from(from, nodes_[index].added_values)) return false;
  if (!to.behavior->traits.tied_to_children) return true;
  for (std::size_t place = 0; place < from.children.size(); ++place) {
    const NodePlan& child = nodes_[from.children[place]];
    if (child.fits && child.place != static_cast<std::int64_t>(place)) return false;
  }
  return from.children.size() == to.children.size();
}

void Transfer::plan_cells(const std::vector<CellInfo>& from, const std::vector<CellInfo>& to,
                          std::vector<WordMove>& passing) {
  std::map<std::string_view, const CellInfo*> by_name;
  for (const CellInfo& cell : from) by_name.emplace(cell.name, &cell);
  identity_ &= from.size() == to.size();
  for (const CellInfo& cell : to) {
    const auto found = by_name.find(cell.name);
    const CellInfo* old = found == by_name.end() ? nullptr : found->second;
    const bool carried = old && old->holds_value == cell.holds_value && old->lasting == cell.lasting;
    identity_ &= carried && old->index == cell.index;
    if (!carried) continue;
    if (cell.holds_value) {
      value_moves_[old->index] = cell.index;
    } else {
      (cell.lasting ? lasting_words_ : passing)
          .push_back({{old->index}, {cell.index}, cell.unit, cell.initial});
    }
  }
}

// kNoNode unless the strand's cursor names a node that could be its top.
NodeIndex Transfer::top_of(const WordColumns& old, std::size_t row, NodeIndex head) const {
  const std::int64_t at = old[before_.nodes[head].strand][row];
  if (at < cursor::resuming(0) || at >= cursor::resuming(static_cast<NodeIndex>(nodes_.size())))
    return kNoNode;
  const NodeIndex top = cursor::node_of(at);
  const NodeIndex owner = nodes_[head].owner;
  const bool any_child = owner != kNoNode && before_.nodes[owner].flow == Flow::kOneStrand;
  const bool in_strand =
      nodes_[top].owner == owner && (any_child || (top >= head && top < before_.nodes[head].end));
  const bool can_be_top =
      cursor::is_restart(at) || (before_.nodes[top].flow != Flow::kJumps && !nodes_[top].in_background);
  return in_strand && can_be_top && before_.nodes[top].strand.index == before_.nodes[head].strand.index
             ? top
             : kNoNode;
}

NodeIndex Transfer::find_restart(const WordColumns& old, std::size_t row, NodeIndex head) const {
  const NodeIndex top = top_of(old, row, head);
  if (top == kNoNode) return kNoNode;
  const NodeIndex restart = nodes_[top].restart;
  if (cursor::is_restart(old[before_.nodes[head].strand][row])) return restart == top ? kNoNode : restart;
  if (restart != kNoNode) return restart;
  // The highest first, so that nothing is aborted out of order.
  NodeIndex highest = kNoNode;
  for (const NodeIndex child : before_.nodes[top].strand_heads())
    highest = std::min(highest, find_restart(old, row, child));
  return highest;
}

void Transfer::carry(const WordColumns& old, std::size_t old_row, Chunk& chunk, Row row,
                     ClockShift shift) const {
  const Cargo cargo{old, old_row, chunk, row, shift};
  carry_words(cargo, lasting_words_, kNoNode);
  carry_strand(cargo, 0);
}

void Transfer::carry_strand(const Cargo& cargo, NodeIndex head) const {
  const Program& program = cargo.chunk.program();
  const std::int64_t at = cargo.old[before_.nodes[head].strand][cargo.old_row];
  const NodeIndex top = top_of(cargo.old, cargo.old_row, head);
  if (top == kNoNode) {
    if (head != 0 && nodes_[head].fits && (at == cursor::kSucceeded || at == cursor::kFailed)) {
      cargo.chunk.words(program.nodes[nodes_[head].match].strand)[cargo.row] = at;
    }
    return;
  }
  const NodePlan& plan = nodes_[top];
  const bool restarts = cursor::is_restart(at);
  if (!plan.fits || (plan.restart != kNoNode && !(restarts && plan.restart == top))) return;
  const Node& now = program.nodes[plan.match];
  cargo.chunk.words(now.strand)[cargo.row] =
      restarts ? cursor::restarting(plan.match) : cursor::resuming(plan.match);
  for (NodeIndex node = restarts ? plan.above : top; node != kNoNode; node = nodes_[node].above) {
    carry_words(cargo, nodes_[node].words, node);
    for (const FirstValue& added : nodes_[node].added_values)
      cargo.chunk.cells.writable(added.cell.index)[cargo.row] = added.value;
  }
  if (restarts) return;
  for (const Node* child : strand_heads(now)) cargo.chunk.words(child->strand)[cargo.row] = cursor::kIdle;
  for (const NodeIndex child : before_.nodes[top].strand_heads()) carry_strand(cargo, child);
}

void Transfer::carry_words(const Cargo& cargo, const std::vector<WordMove>& moves, NodeIndex node) const {
  for (const WordMove& move : moves) {
    std::int64_t word = cargo.old[move.from][cargo.old_row];
    if (move.unit == Unit::kChild) {
      const bool valid = node != kNoNode && word >= 0 && word < std::ssize(before_.nodes[node].children);
      word = valid ? nodes_[before_.nodes[node].children[word]].place : -1;
    } else if (move.unit != Unit::kPlain && (move.initial == 0 || word != move.initial)) {
      word = shifted(word, move.unit == Unit::kTime ? cargo.shift.time : cargo.shift.ticks);
    }
    cargo.chunk.words(move.to)[cargo.row] = word;
  }
}

}  // namespace brainyard
