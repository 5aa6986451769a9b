// The loop that turns a node's steps for one agent into a Behavior for a queue of them.
#pragma once

#include "core/engine/agent.hpp"

namespace brainyard {

template <class Step>
void for_each_agent(const Point& point, std::span<const Row> rows, ChunkRun& run, Step step) {
  const Node& node = *point.node;
  run.queues.route(rows, [&](Row row) { return step(Agent(run, node, row)); });
}

// `Self` defines whichever of these it needs, and overrides run() for any that it takes a queue at a time:
//   enter(agent), resume(agent), abort(agent), hook(agent, Hook),
//   child_ended(agent, child, succeeded), child_running(agent, child), child_aborted(agent, child).
// Without child_running(), a node with strands waits for as long as its child does.
template <class Self>
class Steps : public Behavior {
 public:
  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    const Self& self = static_cast<const Self&>(*this);
    const std::size_t child = point.child;
    const auto each = [&](auto step) { for_each_agent(point, rows, run, step); };
    switch (point.signal) {
      case Signal::kEnter:
        if constexpr (requires { &Self::enter; }) each([&](Agent agent) { return self.enter(agent); });
        return;
      case Signal::kResume:
        if constexpr (requires { &Self::resume; }) each([&](Agent agent) { return self.resume(agent); });
        return;
      case Signal::kAbort:
        if constexpr (requires { &Self::abort; }) each([&](Agent agent) { return self.abort(agent); });
        return;
      case Signal::kChildSucceeded:
      case Signal::kChildFailed:
        if constexpr (requires { &Self::child_ended; }) {
          each([&](Agent agent) {
            return self.child_ended(agent, child, point.signal == Signal::kChildSucceeded);
          });
        }
        return;
      case Signal::kChildRunning:
        if constexpr (requires { &Self::child_running; }) {
          return each([&](Agent agent) { return self.child_running(agent, child); });
        } else {
          return suspend_all(*point.node, rows, run);
        }
      case Signal::kChildAborted:
        if constexpr (requires { &Self::child_aborted; }) {
          each([&](Agent agent) { return self.child_aborted(agent, child); });
        }
        return;
      case Signal::kHook:
        if constexpr (requires { &Self::hook; }) {
          each([&](Agent agent) { return self.hook(agent, static_cast<Hook>(child)); });
        }
    }
  }

  bool cleans_up() const override {
    return requires { &Self::abort; };
  }

 protected:
  // Agent::waiting() for a whole queue.
  static void suspend_all(const Node& node, std::span<const Row> rows, ChunkRun& run) {
    fill_rows(run.words(node.strand), rows, cursor::resuming(node.index));
    run.queues.push(node.on_running, rows);
  }
  // For a node with no value cells, at a child's end: its own result is the same.
  static void end_all_as_child_did(const Point& point, std::span<const Row> rows, ChunkRun& run) {
    const Node& node = *point.node;
    run.queues.push(point.signal == Signal::kChildSucceeded ? node.on_success : node.on_failure, rows);
  }
};

}  // namespace brainyard
