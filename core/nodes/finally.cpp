// Finally: cleans up after its first child, however that ends.
#include <utility>

#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class Finally : public Steps<Finally> {
 public:
  explicit Finally(NodeBuilder& builder) : body_(builder.word("body")) {
    traits = {.flow = Flow::kOneStrand, .tied_to_children = true};
  }

  Next enter(Agent agent) const {
    agent[body_] = kRunning;
    return agent.enter_child(kBody);
  }
  Next resume(Agent agent) const { return agent.enter_or_resume_child(kBody); }

  Next child_ended(Agent agent, std::size_t child, bool succeeded) const {
    if (child == kHandler) return finish(agent);
    agent[body_] = succeeded ? kSucceeded : kFailed;
    return agent.enter_child(kHandler);
  }
  Next child_running(Agent agent, std::size_t child) const {
    if (child == kBody) return agent.waiting();
    agent.report(ErrorCode::kScriptError, "its second child must end within the tick, but is still running");
    return agent.abort_child(child);
  }
  Next child_aborted(Agent agent, std::size_t) const { return finish(agent); }

  // If the abort began inside the handler, the handler does not run again.
  Next abort(Agent agent) const {
    return std::exchange(agent[body_], kAborted) == kRunning ? agent.enter_child(kHandler) : agent.aborted();
  }

 private:
  static constexpr std::size_t kBody = 0, kHandler = 1;
  static constexpr std::int64_t kRunning = 0, kSucceeded = 1, kFailed = 2, kAborted = 3;

  Next finish(Agent agent) const {
    return agent[body_] == kAborted ? agent.aborted() : agent.end(agent[body_] == kSucceeded);
  }

  WordCell body_;
};

}  // namespace

void add_finally_nodes(std::vector<NodeKind>& kinds) {
  declare<Finally>(
      kinds, Category::kComposite, "Finally",
      "Runs its first child and gives that result. The second runs when the first ends or is aborted, "
      "by a reload too, and must end within that tick.")
      .children(2, 2)
      .outcomes(outcomes::as_child)
      .role(Role::kFinally);
}

}  // namespace brainyard
