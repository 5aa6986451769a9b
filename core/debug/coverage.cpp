#include "core/debug/coverage.hpp"

#include <fmt/core.h>

#include <array>

#include "core/debug/flow.hpp"
#include "core/engine/agent.hpp"
#include "core/value/text.hpp"

namespace brainyard::debug {
namespace {

// A node as it is written, however many trees call its file.
struct WrittenPlace {
  const NodeSource* source = nullptr;
  bool taken = false;
  bool starts_branch = false;  // Somewhere its parent was entered, or it is a root.
};

enum CoverageKind : std::uint8_t { kCoveredNode, kCoveredState, kCoveredTransition };

CoverageKind coverage_kind(const NodeSource& source) {
  if (source.spec->role == Role::kState) return kCoveredState;
  return source.spec->role == Role::kTransition ? kCoveredTransition : kCoveredNode;
}

std::string describe_untaken(const NodeSource& source) {
  constexpr std::string_view kWhat[] = {"branch never taken", "state never entered",
                                        "transition never taken"};
  const std::string_view subject = source.args.field(source.spec->subject).as_string();
  const Position& at = source.position;
  return fmt::format("{}:{}:{}: {}: node {} ({}{}{})", at.file, at.line, at.column,
                     kWhat[coverage_kind(source)], to_text(source.id), source.name,
                     subject.empty()                               ? ""
                     : coverage_kind(source) == kCoveredTransition ? " to "
                                                                   : " ",
                     subject);
}

}  // namespace

Coverage::Tree& Coverage::tree_of(const Program& program) {
  if (const auto known = trees_.find(program.name); known != trees_.end()) return known->second;
  return trees_.emplace(program.name, Tree{{library_, program}, std::vector<bool>(program.nodes.size())})
      .first->second;
}

ChunkProbe* Coverage::begin(ChunkRun& run) {
  run_ = &run;
  running_ = &tree_of(run.program);
  return this;
}

void Coverage::took(const Agent& at_transition) {
  tree_of(at_transition.run().program).taken[at_transition.node().index] = true;
}

// Stateless nodes take no steps, so what they did is worked out from the results of those that do.
void Coverage::run(PointIndex index, std::span<const Row> rows) {
  const auto follow = [this](const Node& start, Happening what) {
    follow_jumps(start, what, [this](const Node& node, Happening) { running_->taken[node.index] = true; });
  };
  if (const Node* entered = running_->plan.entrance(index)) follow(*entered, Happening::kEntered);
  const Point& point = run_->program.points[index];
  const Node* node = stepping_node(run_->program, point);
  if (!node) return point.behavior->run(point, rows, *run_);
  const Queues& queues = run_->queues;
  const std::size_t succeeded = queues.size(node->on_success), failed = queues.size(node->on_failure);
  point.behavior->run(point, rows, *run_);
  if (queues.size(node->on_success) > succeeded) follow(*node, Happening::kSucceeded);
  if (queues.size(node->on_failure) > failed) follow(*node, Happening::kFailed);
}

std::vector<std::string> Coverage::report(bool every_tree) {
  for (const auto& program : library_->programs) {
    if (every_tree) tree_of(*program);
  }
  // A script's tree has all its nodes at one position, so the id is part of the key.
  std::map<std::pair<Position, std::string>, WrittenPlace> places;
  for (const auto& [name, tree] : trees_) {
    for (const Node& node : tree.plan.nodes()) {
      const NodeSource& source = tree.plan.source(node);
      WrittenPlace& place = places[{source.position, to_text(source.id)}];
      place.source = &source;
      place.taken = place.taken || tree.taken[node.index];
      place.starts_branch = place.starts_branch || !node.parent || tree.taken[node.parent->index];
    }
  }
  std::vector<std::string> lines;
  std::array<std::size_t, 3> taken{}, all{};
  for (const auto& [key, place] : places) {
    const CoverageKind kind = coverage_kind(*place.source);
    ++all[kind];
    taken[kind] += place.taken;
    if (!place.taken && (place.starts_branch || kind != kCoveredNode))
      lines.push_back(describe_untaken(*place.source));
  }
  lines.push_back(fmt::format("Covered {} of {}, {} of {} and {} of {}", taken[kCoveredNode],
                              counted(all[kCoveredNode], "node"), taken[kCoveredState],
                              counted(all[kCoveredState], "state"), taken[kCoveredTransition],
                              counted(all[kCoveredTransition], "transition")));
  return lines;
}

}  // namespace brainyard::debug
