// Once and Limiter: a child that may run only so many times.
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class Once : public Steps<Once> {
 public:
  explicit Once(NodeBuilder& builder) : done_(builder.lasting_word("done")) { traits.repeatable = true; }

  Next enter(Agent agent) const { return agent[done_] ? agent.end(false) : agent.enter_child(0); }
  Next child_ended(Agent agent, std::size_t, bool) const {
    agent[done_] = 1;
    agent.stay_awake();
    return agent.end(true);
  }

 private:
  WordCell done_;
};

class Limiter : public Steps<Limiter> {
 public:
  explicit Limiter(NodeBuilder& builder) : most_(builder, "maxLoop"), runs_(builder.lasting_word("runs")) {}

  Next enter(Agent agent) const {
    const std::optional<double> most = most_.get(agent);
    return most && agent[runs_] < to_count(*most) ? agent.enter_child(0) : agent.end(false);
  }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    agent[runs_] += agent[runs_] != INT64_MAX;
    return agent.end(succeeded);
  }

 private:
  NumberArg most_;
  WordCell runs_;
};

}  // namespace

void add_once_nodes(std::vector<NodeKind>& kinds) {
  declare<Once>(
      kinds, Category::kDecorator, "Once",
      "The first time, succeeds when its child ends, however it ends. Ever after, fails without running it.")
      .role(Role::kOnce);
  declare<Limiter>(
      kinds, Category::kDecorator, "Limiter",
      "Gives its child's result until the child has ended `maxLoop` times; then fails without running it.")
      .arg("maxLoop", ArgType::kInt, "How many runs the agent gets.")
      .required()
      .outcomes(outcomes::as_child_or_fails);
}

}  // namespace brainyard
