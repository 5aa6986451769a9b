#include "core/compile/wiring.hpp"

#include <algorithm>
#include <set>

#include "core/engine/control_points.hpp"

namespace brainyard {
namespace {

class Wiring {
 public:
  Wiring(Program& program, const std::vector<bool>& rouses)
      : program_(program), rouses_(rouses), own_(program.nodes.size()) {}

  void wire() {
    add_hook_points(Hook::kTickStart);
    const PointIndex dispatch = add({control::dispatch()});
    add_hook_points(Hook::kBeforeRoot);
    for (Node& node : program_.nodes) {
      if (!node.parent) add_points(node);
    }
    for (const Hook hook : {Hook::kEndedInSuccess, Hook::kSucceeded, Hook::kEndedInFailure, Hook::kFailed,
                            Hook::kInterrupted}) {
      add_hook_points(hook);
    }
    const PointIndex suspend = add({control::suspend()});
    program_.finished = add({control::finish()});
    program_.stopped = add({control::stop()});

    const PointIndex succeeded = chain(Hook::kEndedInSuccess, chain(Hook::kSucceeded, program_.finished));
    const PointIndex failed = chain(Hook::kEndedInFailure, chain(Hook::kFailed, program_.finished));
    program_.interrupted = chain(Hook::kInterrupted, program_.stopped);
    if (const PointIndex first = chain(Hook::kTickStart, dispatch); first != dispatch)
      program_.tick_start = first;
    for (Node& node : program_.nodes) {
      if (!node.parent) connect(node, succeeded, failed, suspend);
    }

    program_.cursor_points.assign(cursor::resuming(static_cast<NodeIndex>(program_.nodes.size())), kNoPoint);
    program_.cursor_points[cursor::kIdle] = chain(Hook::kBeforeRoot, program_.root().enter);
    for (const Node& node : program_.nodes) {
      program_.cursor_points[cursor::resuming(node.index)] = own_[node.index].resume;
      program_.cursor_points[cursor::restarting(node.index)] = node.enter;
    }
  }

 private:
  struct OwnPoints {
    PointIndex resume = kNoPoint;
    PointIndex detour = kNoPoint;
    // Its parent's points for it.
    PointIndex succeeded = kNoPoint;
    PointIndex failed = kNoPoint;
    PointIndex running = kNoPoint;
    // Engine points that it passes through as it ends, in order.
    std::vector<PointIndex> after_success;
    std::vector<PointIndex> after_failure;
  };

  PointIndex add(Point point) {
    program_.points.push_back(point);
    return static_cast<PointIndex>(program_.points.size() - 1);
  }
  PointIndex add(const Node& node, Signal signal, std::uint32_t child = 0) {
    return add({node.behavior.get(), &node, signal, child, false, node.has_strands()});
  }
  Node& changeable(const Node* node) { return program_.nodes[node->index]; }

  void add_hook_points(Hook hook) {
    const auto number = static_cast<std::uint32_t>(hook);
    for (const Node& node : program_.nodes) {
      if (node.behavior->traits.hooks >> number & 1)
        hook_points_[number].push_back(add(node, Signal::kHook, number));
    }
  }

  // Links the nodes that take a hook, and returns the way in.
  PointIndex chain(Hook hook, PointIndex next) {
    const auto number = static_cast<std::size_t>(hook);
    for (auto point = hook_points_[number].rbegin(); point != hook_points_[number].rend(); ++point) {
      changeable(program_.points[*point].node).after_hook[number] = std::exchange(next, *point);
    }
    return next;
  }

  void add_points(Node& node) {
    const bool steps = node.flow != Flow::kJumps;
    if (steps) {
      node.enter = add(node, Signal::kEnter);
      program_.points[node.enter].rouses = rouses_[node.index];
      own_[node.index].resume = add(node, Signal::kResume);
    }
    for (const Node* child : node.children) {
      add_points(changeable(child));
      if (!steps) continue;
      OwnPoints& edges = own_[child->index];
      if (node.has_strands()) {
        edges.running = add(node, Signal::kChildRunning, child->place);
        changeable(child).on_aborted = add(node, Signal::kChildAborted, child->place);
      }
      edges.succeeded = add(node, Signal::kChildSucceeded, child->place);
      edges.failed = add(node, Signal::kChildFailed, child->place);
    }
    if (node.behavior->cleans_up()) node.abort = add(node, Signal::kAbort);
    if (steps) own_[node.index].detour = add({control::pass_on(), &node, Signal::kChildFailed});

    const auto add_probe = [&](const Behavior* probe) {
      own_[node.index].after_success.push_back(add({probe, &node, Signal::kChildSucceeded}));
      own_[node.index].after_failure.push_back(add({probe, &node, Signal::kChildFailed}));
    };
    const bool has_outputs = std::any_of(node.outputs.begin(), node.outputs.end(),
                                         [](const Variable& output) { return output.used(); });
    if (has_outputs && !node.behavior->traits.writes_outputs) add_probe(control::unset_outputs());
    if (node.debug) add_probe(control::log_result());
  }

  PointIndex through(const std::vector<PointIndex>& probes, PointIndex next) {
    for (auto probe = probes.rbegin(); probe != probes.rend(); ++probe) {
      program_.points[*probe].child = std::exchange(next, *probe);
    }
    return next;
  }

  static PointIndex follow(const Node& node, Jump jump) {
    switch (jump.to) {
      case Jump::To::kChild:
        return node.children[jump.index]->enter;
      case Jump::To::kSuccess:
        return node.on_success;
      case Jump::To::kNextSibling:
        if (!node.parent) break;
        if (node.place + 1 == node.parent->children.size()) return node.parent->on_failure;
        return node.parent->children[node.place + 1]->enter;
      case Jump::To::kFailure:
        break;
    }
    return node.on_failure;
  }

  // Last child first: routes only lead forwards, so their ends are then known.
  void connect(Node& node, PointIndex success, PointIndex failure, PointIndex running) {
    node.on_success = through(own_[node.index].after_success, success);
    node.on_failure = through(own_[node.index].after_failure, failure);
    // Debuggers tell a result by the queue that it leads to.
    if (node.flow != Flow::kJumps && node.on_failure == node.on_success)
      node.on_failure = through({own_[node.index].detour}, node.on_failure);
    node.on_running = running;
    for (std::size_t place = node.children.size(); place-- > 0;) {
      Node& child = changeable(node.children[place]);
      const OwnPoints& edges = own_[child.index];
      if (node.flow == Flow::kJumps) {
        connect(child, follow(node, node.behavior->jump(place, true)),
                follow(node, node.behavior->jump(place, false)), running);
      } else {
        connect(child, edges.succeeded, edges.failed, node.has_strands() ? edges.running : running);
      }
    }
    if (node.flow == Flow::kJumps) node.enter = follow(node, node.behavior->first_jump());
  }

  Program& program_;
  const std::vector<bool>& rouses_;
  std::vector<OwnPoints> own_;
  std::array<std::vector<PointIndex>, kHookCount> hook_points_;
};

}  // namespace

void wire_points(Program& program, const std::vector<bool>& rouses) { Wiring(program, rouses).wire(); }

std::vector<PointIndex> find_opening_tests(const Program& program, const std::vector<bool>& repeatable) {
  std::vector<PointIndex> tests;
  if (program.tick_start != kNoPoint) return tests;
  std::set<PointIndex> reached{program.cursor_points[cursor::kIdle]};
  // These steps all lead to higher points, so the loop meets what it adds.
  for (auto at = reached.begin(); at != reached.end(); ++at) {
    const Point& point = program.points[*at];
    if (point.behavior == control::pass_on()) {
      tests.push_back(*at);
      reached.insert(point.child);
    }
    if (!point.node || point.signal != Signal::kEnter || !repeatable[point.node->index]) continue;
    tests.push_back(*at);
    const Node& node = *point.node;
    reached.insert({node.on_failure, node.children.empty() ? node.on_success : node.children.front()->enter});
  }
  if (!reached.contains(program.finished)) tests.clear();
  return tests;
}

std::vector<const void*> find_hot_lines(const Program& program) {
  constexpr std::uintptr_t kLine = 64;
  std::vector<const void*> lines;
  const auto add = [&](const void* start, std::size_t bytes) {
    const auto first = reinterpret_cast<std::uintptr_t>(start);
    for (std::uintptr_t line = first / kLine * kLine; line < first + bytes; line += kLine)
      lines.push_back(reinterpret_cast<const void*>(line));
  };
  const auto add_items = [&](const auto& items) { add(items.data(), std::span(items).size_bytes()); };
  add_items(program.cursor_points);
  add_items(program.variables);
  add_items(program.points);
  for (const Node& node : program.nodes) {
    if (node.flow == Flow::kJumps) {
      add(&node, kLine);
      continue;
    }
    add(&node, 2 * kLine);
    add(node.behavior.get(), kLine);  // Each kind puts first what it always reads.
    add_items(node.children);
  }
  return lines;
}

}  // namespace brainyard
