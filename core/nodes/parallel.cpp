// Nodes that run all their children side by side.
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

// Each child's cursor says whether it is unstarted, running or ended, and how, so nothing else is stored.
class Parallel : public Steps<Parallel> {
 public:
  Parallel(NodeBuilder& builder, bool races) : count_(builder.source().children.size()), races_(races) {
    traits.flow = Flow::kStrandEach;
    const std::string_view policy = builder.arg("policy").as_string();
    if (races || policy == "requireOne") needed_ = 1;
    if (policy == "requireAll") needed_ = count_;
    if (policy == "majority") needed_ = count_ / 2 + 1;
  }

  Next enter(Agent agent) const { return run_from(agent, 0); }
  Next resume(Agent agent) const { return run_from(agent, 0); }
  Next child_running(Agent agent, std::size_t child) const { return run_from(agent, child + 1); }
  Next child_ended(Agent agent, std::size_t child, bool succeeded) const {
    return races_ && succeeded ? abort_from(agent, 0) : run_from(agent, child + 1);
  }
  Next child_aborted(Agent agent, std::size_t child) const { return abort_from(agent, child + 1); }

 private:
  std::size_t count_in_state(Agent agent, std::int64_t state) const {
    std::size_t count = 0;
    for (std::size_t child = 0; child < count_; ++child) count += agent.child_cursor(child) == state;
    return count;
  }

  Next run_from(Agent agent, std::size_t child) const {
    for (; child < count_; ++child) {
      if (agent.child_cursor(child) >= cursor::kIdle) return agent.enter_or_resume_child(child);
    }
    const std::size_t succeeded = count_in_state(agent, cursor::kSucceeded);
    const std::size_t failed = count_in_state(agent, cursor::kFailed);
    const bool certain =
        needed_ ? succeeded >= *needed_ || count_ - failed < *needed_ : succeeded + failed == count_;
    return certain ? abort_from(agent, 0) : agent.waiting();
  }

  Next abort_from(Agent agent, std::size_t child) const {
    for (; child < count_; ++child) {
      if (agent.child_running(child)) return agent.abort_child(child);
    }
    return agent.end(!needed_ || count_in_state(agent, cursor::kSucceeded) >= *needed_);
  }

  std::size_t count_;
  bool races_;
  std::optional<std::size_t> needed_;  // Successes.
};

}  // namespace

void add_parallel_nodes(std::vector<NodeKind>& kinds) {
  declare<Parallel>(
      kinds, Category::kComposite, "Parallel",
      "Runs each unfinished child on every tick, in order. With a policy, it ends as soon as a tick "
      "makes its result certain, and aborts the rest. Without one, it succeeds when all have ended.",
      false)
      .arg("policy", ArgType::kString, "How many children must succeed: all, one, or more than half.")
      .options({"requireAll", "requireOne", "majority"})
      .role(Role::kParallel);
  declare<Parallel>(
      kinds, Category::kComposite, "Race",
      "Runs each unfinished child on every tick, in order. Succeeds the moment one succeeds, aborting "
      "the rest; fails when all have failed.",
      true);
}

}  // namespace brainyard
