#include "core/debug/explanation_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/debug/phrases.hpp"
#include "core/debug/watch.hpp"
#include "core/load/project.hpp"

namespace brainyard::debug {
namespace {

// Gathers what is to be said about some nodes, and lays it out under their ancestors.
class PathText {
 public:
  explicit PathText(const TreePlan& plan) : plan_(plan) {}

  void set_result(NodeIndex node, std::string_view result) { row(node).result = result; }
  void add_remark(NodeIndex node, std::string remark) { row(node).remarks.push_back(std::move(remark)); }
  bool has(NodeIndex node) const { return rows_.contains(node); }

  void add_mark(const NodeMark& mark, bool is_earlier) {
    set_result(mark.node, word_for(mark.status));
    const std::string when = is_earlier ? fmt::format("in tick {}", mark.tick) : "";
    const std::string read = mark.values.empty() ? "" : "read " + reads_text(mark.values);
    if (is_earlier || !read.empty())
      add_remark(mark.node, when + (is_earlier && !read.empty() ? " " : "") + read);
    if (mark.choice) row(mark.node).below = choice_lines(*mark.choice);
  }

  void add_memory(const Frame& frame, bool every_timer) {
    for (const ScopeVariables& scope : frame.scopes)
      add_remark(scope.node, "has " + variables_text(scope.vars));
    for (const Timer& timer : frame.timers) {
      if (timer.state != Timer::State::kUntil && (every_timer || has(timer.node)))
        add_remark(timer.node, timer_text(timer));
    }
  }

  Lines lines() const {
    std::size_t widest = 0;
    for (const auto& entry : rows_) widest = std::max(widest, place_of(entry.first).size());
    Lines lines;
    for (const auto& [index, row] : rows_) {
      const Node& node = plan_.nodes()[index];
      const std::string indent(2 * depth_of(node), ' ');
      std::string& line = lines.emplace_back(fmt::format("{:<7}  {:<{}}  {}{}", row.result, place_of(index),
                                                         widest, indent, node_text(plan_, node)));
      for (const std::string& remark : row.remarks) line += "  | " + remark;
      for (const std::string& below : row.below)
        lines.push_back(fmt::format("{:<{}}{}  {}", "", widest + 11, indent, below));
    }
    return lines;
  }

 private:
  struct PathRow {
    std::string_view result;
    Lines remarks;
    Lines below;
  };

  PathRow& row(NodeIndex index) {
    for (const Node* above = plan_.nodes()[index].parent; above && !has(above->index); above = above->parent)
      rows_[above->index];
    return rows_[index];
  }

  static std::size_t depth_of(const Node& node) { return node.parent ? 1 + depth_of(*node.parent) : 0; }

  std::string place_of(NodeIndex node) const {
    const Position& at = plan_.source(plan_.nodes()[node]).position;
    const std::string_view file = tree_file_of(at.file, plan_.library().files->trees_folder);
    return fmt::format("{}:{}", file.empty() ? at.file : file, at.line);
  }

  const TreePlan& plan_;
  std::map<NodeIndex, PathRow> rows_;
};

Lines frame_lines(const TreePlan& plan, const Frame& frame, bool with_history) {
  PathText text(plan);
  for (const NodeMark& mark : frame.nodes) text.add_mark(mark, false);
  for (const NodeMark& mark : with_history ? std::span(frame.earlier) : std::span<const NodeMark>()) {
    text.add_mark(mark, true);
  }
  for (const Fault& fault : frame.errors) {
    if (fault.node) text.set_result(*fault.node, "fault");
  }
  text.add_memory(frame, with_history);
  Lines lines = text.lines();
  if (!frame.reloaded_from.is_null()) {
    lines.insert(lines.begin(), fmt::format("reloaded: version {} took over from {}",
                                            frame.version.as_string(), frame.reloaded_from.as_string()));
  }
  return lines;
}

// The child of a running node, or the root of a tree that has ended, that holds this node and came before
// what runs. Null if there is none.
const Node* branch_passed_over(const TreePlan& plan, const Node& node, const std::vector<bool>& running) {
  const Node* branch = &node;
  while (branch->parent && !running[branch->parent->index]) branch = branch->parent;
  if (!branch->parent) return branch;
  if (plan.is(*branch->parent, Role::kState) || plan.is(*branch->parent, Role::kStateMachine))
    return plan.is(node, Role::kTransition) && branch == &node ? branch : nullptr;
  const std::span<const Node* const> later = std::span(branch->parent->children).subspan(branch->place + 1);
  const auto runs = [&running](const Node* child) { return running[child->index]; };
  return std::any_of(later.begin(), later.end(), runs) ? branch : nullptr;
}

void add_reading_now(PathText& text, NodeIndex node, const Reading& reading) {
  std::vector<std::string> parts;
  if (!reading.values.empty()) parts.push_back(reads_text(reading.values));
  if (reading.holds) parts.emplace_back(*reading.holds ? "would pass" : "would fail");
  if (!parts.empty()) text.add_remark(node, fmt::format("now {}", fmt::join(parts, ": ")));
}

// TickError::scoped has the innermost scope's variables first.
void add_scopes_at_fault(PathText& text, const WorldState& world, const Program& program, const Node& faulted,
                         std::span<const Value> values) {
  for (const Node* inner = &faulted; inner->parent; inner = inner->parent) {
    if (inner->scope == inner->parent->scope) continue;
    std::vector<MapEntry> vars;
    for (const Scope::Local& local : program.scopes[inner->scope].locals) {
      vars.push_back({Value::string(world.key_of(local.slot)), values.front()});
      values = values.subspan(1);
    }
    if (!vars.empty())
      text.add_remark(inner->parent->index, "had " + variables_text(Value::map(std::move(vars))));
  }
}

}  // namespace

Lines explain_tick(const TreePlan& plan, const Frame& frame) { return frame_lines(plan, frame, false); }

Lines explain_history(const TreePlan& plan, const Frame& frame) { return frame_lines(plan, frame, true); }

Lines explain_agent(const WorldState& world, AgentId agent) {
  const Location at = world.index.find(agent);
  if (!at) return {};
  Watch watch(world, agent);
  const Present now = watch.now(world);
  const TreePlan& plan = watch.path().plan();
  const std::vector<bool> running = running_set(*at.chunk, at.row);
  PathText text(plan);
  for (const NodeMark& mark : now.frame->nodes) text.add_mark(mark, false);
  for (const Condition& condition : now.explanation.conditions) {
    if (running[condition.node] || branch_passed_over(plan, plan.nodes()[condition.node], running))
      add_reading_now(text, condition.node, condition.reading);
  }
  text.add_memory(*now.frame, true);
  return text.lines();
}

Lines explain_fault(const WorldState& world, const TickError& error) {
  const Location at = error.agent ? world.index.find(*error.agent) : Location();
  const std::optional<NodeIndex> faulted = at ? faulted_node(error, at.chunk->program()) : std::nullopt;
  if (!faulted) return {};
  NodeReader reader(std::make_shared<TreePlan>(world.library, at.chunk->program()));
  const TreePlan& plan = reader.plan();
  const Node& node = plan.nodes()[*faulted];
  PathText text(plan);
  text.set_result(*faulted, "fault");
  add_scopes_at_fault(text, world, plan.program(), node, error.scoped);
  Bystander bystander;
  ChunkRun& run = bystander.beside(world, *at.chunk);
  for (const Node* one = &node; one; one = one->parent) {
    if (one != &node && !is_test(plan, *one)) continue;
    Reads values = reader.read(Agent(run, *one, at.row)).values;
    // Its scope has most likely ended with the fault.
    std::erase_if(values, [](const Read& read) { return read.from == ReadFrom::kScope; });
    add_reading_now(text, one->index, {std::move(values)});
  }
  return text.lines();
}

}  // namespace brainyard::debug
