// Watchdog: runs a body while a test succeeds.
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class Watchdog : public Steps<Watchdog> {
 public:
  explicit Watchdog(NodeBuilder& builder) : faulted_(builder.word("faulted")) {
    traits = {.flow = Flow::kStrandEach, .tied_to_children = true};
  }

  void link(NodeBuilder& builder) override { builder.reenters(*builder.node().children[kTest]); }

  Next enter(Agent agent) const { return resume(agent); }
  Next resume(Agent agent) const {
    agent[faulted_] = 0;
    return agent.enter_child(kTest);
  }

  Next child_ended(Agent agent, std::size_t child, bool succeeded) const {
    if (child != kTest) return agent.end(child == kBody && succeeded);
    return succeeded ? agent.enter_or_resume_child(kBody) : drop_body(agent);
  }

  Next child_running(Agent agent, std::size_t child) const {
    if (child == kBody) return agent.waiting();
    if (child == kTest) {
      agent.report(ErrorCode::kScriptError, "its first child must end within the tick, but is still running");
      agent[faulted_] = 1;
    }
    return agent.abort_child(child);
  }

  Next child_aborted(Agent agent, std::size_t child) const {
    return child == kFallback ? agent.end(false) : drop_body(agent);
  }

 private:
  static constexpr std::size_t kTest = 0, kBody = 1, kFallback = 2;

  Next drop_body(Agent agent) const {
    return agent.abort_child_or(
        kBody, [&] { return agent[faulted_] ? agent.end(false) : agent.enter_child(kFallback); });
  }

  WordCell faulted_;
};

}  // namespace

void add_watchdog_nodes(std::vector<NodeKind>& kinds) {
  declare<Watchdog>(
      kinds, Category::kComposite, "Watchdog",
      "On every tick runs its first child, which must end at once. While that succeeds, it runs the "
      "second and gives its result. When it fails, it aborts the second, gives the third one step, and "
      "fails.")
      .children(3, 3);
}

}  // namespace brainyard
