// The loop that turns a node's steps for one agent into a Behavior for a queue of them.
#pragma once

#include <stdexcept>
#include <type_traits>

#include "core/engine/agent.hpp"

namespace brainyard {

template <class Step>
void for_each_agent(const Point& point, std::span<const Row> rows, ChunkRun& run, Step step) {
  const Node& node = *point.node;
  run.queues.route(rows, [&](Row row) { return step(Agent(run, node, row)); });
}

// For a step that may be costly for each agent, as a search is. Once the run has spent its allowance, the
// rest of the queue waits.
template <class Step>
void for_each_agent_until_paused(const Point& point, std::span<const Row> rows, ChunkRun& run, Step step) {
  for_each_agent(point, rows, run, [&](Agent agent) -> Next {
    if (run.must_pause()) [[unlikely]]
      return static_cast<PointIndex>(&point - run.program.points.data());
    return step(agent);
  });
}

// `Self` has a handler for each signal that it can get:
//   enter(agent), resume(agent), abort(agent), hook(agent, Hook),
//   child_ended(agent, child, succeeded), child_running(agent, child), child_aborted(agent, child).
// A step that leads to a signal does not compile without the handler for it. Two are optional: without
// abort() a node has nothing to clean up, and without child_running() it waits for as long as its child does.
// To take a whole queue at once, override run(). The signals are then the node's own to sort out.
template <class Self>
class Steps : public Behavior {
 public:
  // What `Agent` means inside a node's class. It adds the check for handlers, and nothing else.
  class Agent : public brainyard::Agent {
   public:
    using Unchecked = brainyard::Agent;
    using Unchecked::Unchecked;
    Agent(const Unchecked& agent) : Unchecked(agent) {}

    [[gnu::always_inline]] Next running() const { return suspends().running(); }
    [[gnu::always_inline]] Next waiting() const { return suspends().waiting(); }
    [[gnu::always_inline]] Next waiting_until(Micros time) const { return suspends().waiting_until(time); }
    Next enter_child(std::size_t child) const { return runs_child().enter_child(child); }
    [[gnu::always_inline]] Next enter_or_resume_child(std::size_t child) const {
      return runs_child().enter_or_resume_child(child);
    }
    Next abort_child(std::size_t child) const {
      static_assert(
          overrides_run() || requires { &Self::child_aborted; },
          "a node that aborts a child needs child_aborted()");
      return Unchecked::abort_child(child);
    }
    template <class Otherwise>
    Next abort_child_or(std::size_t child, Otherwise otherwise) const {
      return child_running(child) ? abort_child(child) : otherwise();
    }

   private:
    const Unchecked& suspends() const {
      static_assert(
          overrides_run() || requires { &Self::resume; }, "a node that waits needs resume()");
      return *this;
    }
    const Unchecked& runs_child() const {
      static_assert(
          overrides_run() || requires { &Self::child_ended; },
          "a node that runs a child needs child_ended()");
      return *this;
    }
  };

  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    static_assert(
        overrides_run() || requires { &Self::enter; }, "a node needs enter()");
    const Self& self = static_cast<const Self&>(*this);
    const Signal signal = point.signal;
    const std::size_t child = point.child;
    const auto each = [&](auto step) { for_each_agent_until_paused(point, rows, run, step); };
    if constexpr (requires { &Self::enter; }) {
      if (signal == Signal::kEnter) return each([&](Agent agent) { return self.enter(agent); });
    }
    if constexpr (requires { &Self::resume; }) {
      if (signal == Signal::kResume) return each([&](Agent agent) { return self.resume(agent); });
    }
    if constexpr (requires { &Self::child_ended; }) {
      const bool succeeded = signal == Signal::kChildSucceeded;
      if (succeeded || signal == Signal::kChildFailed)
        return each([&](Agent agent) { return self.child_ended(agent, child, succeeded); });
    }
    if (signal == Signal::kChildRunning) {
      if constexpr (requires { &Self::child_running; }) {
        return each([&](Agent agent) { return self.child_running(agent, child); });
      } else {
        return suspend_all(*point.node, rows, run);
      }
    }
    if constexpr (requires { &Self::child_aborted; }) {
      if (signal == Signal::kChildAborted)
        return each([&](Agent agent) { return self.child_aborted(agent, child); });
    }
    if constexpr (requires { &Self::abort; }) {
      if (signal == Signal::kAbort) return each([&](Agent agent) { return self.abort(agent); });
    }
    if constexpr (requires { &Self::hook; }) {
      if (signal == Signal::kHook)
        return each([&](Agent agent) { return self.hook(agent, static_cast<Hook>(child)); });
    }
    // Only a helper outside the class, which has the unchecked Agent, can lead here.
    if (!rows.empty()) throw std::logic_error("the node " + point.node->name + " lacks a handler");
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

 private:
  static constexpr bool overrides_run() {
    return !std::is_same_v<decltype(&Self::run), decltype(&Steps::run)>;
  }
};

}  // namespace brainyard
