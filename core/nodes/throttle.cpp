// Throttle: starts its child at most once an interval.
#include "core/nodes/kit.hpp"
#include "core/nodes/wait_length.hpp"

namespace brainyard {
namespace {

class Throttle : public Steps<Throttle> {
 public:
  explicit Throttle(NodeBuilder& builder)
      : interval_(builder, "interval"),
        began_(builder.word("began", Unit::kTime)),
        last_began_(builder.lasting_word("last began", Unit::kTime, kNotYet)),
        last_result_(builder.lasting_word("last result")) {}

  Next enter(Agent agent) const {
    const std::optional<Micros> interval = interval_.span(agent, agent[last_began_]);
    if (!interval) return agent.give_up();
    if (agent[last_result_] && agent.now() < agent[last_began_] + *interval)
      return agent.end(agent[last_result_] > 0);
    agent[began_] = agent.now();
    return agent.enter_child(0);
  }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    agent[last_began_] = agent[began_];
    agent[last_result_] = remembered(succeeded);
    return agent.end(succeeded);
  }

 private:
  WaitLength interval_;
  WordCell began_;
  WordCell last_began_;
  WordCell last_result_;
};

}  // namespace

void add_throttle_nodes(std::vector<NodeKind>& kinds) {
  declare<Throttle>(
      kinds, Category::kDecorator, "Throttle",
      "Starts its child at most once an interval, and gives the last result in between. A running child "
      "is resumed as usual.")
      .arg("interval", ArgType::kFloat,
           "Seconds from one start to the next. Random numbers are drawn once for each interval.")
      .required();
}

}  // namespace brainyard
