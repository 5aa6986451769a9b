// Listen: gives its child one step for each event, outside the stack.
#include <algorithm>

#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

// The events that a tree raises itself, by behavior3lua's names and npm behavior3's.
std::uint8_t hooks_for(std::string_view event) {
  if (event == "beforeRunTree" || event == "treeBeforeTicked") return hook_bit(Hook::kBeforeRoot);
  if (event == "afterRunTree" || event == "treeAfterTicked") {
    return hook_bit(Hook::kEndedInSuccess) | hook_bit(Hook::kEndedInFailure);
  }
  if (event == "afterRunTreeSuccess" || event == "treeTickedSuccess") return hook_bit(Hook::kSucceeded);
  if (event == "afterRunTreeFailure" || event == "treeTickedFailure") return hook_bit(Hook::kFailed);
  return hook_bit(event == "treeInterrupted" ? Hook::kInterrupted : Hook::kTickStart);
}

class Listen : public Steps<Listen> {
 public:
  explicit Listen(NodeBuilder& builder)
      : name_(builder.arg("event").as_string()),
        // Named after the event, so that a reload which changes the event does not start out listening for
        // it.
        armed_(builder.lasting_word("armed for " + name_, Unit::kTick, kUnarmed)),
        hook_(builder.lasting_word("hook")),
        target_(builder.lasting_value("target")) {
    traits = {
        .flow = Flow::kBackground, .takes_steps = true, .writes_outputs = true, .hooks = hooks_for(name_)};
  }

  Next enter(Agent agent) const {
    agent[armed_] = std::min(agent[armed_], agent.tick());
    return agent.end(agent.store(target_, agent.input(0)));
  }

  Next hook(Agent agent, Hook hook) const {
    if (agent[armed_] == kUnarmed) return agent.hook_done(hook);
    agent[hook_] = static_cast<std::int64_t>(hook);
    return hook == Hook::kTickStart ? hear_next(agent) : step_child(agent, {});
  }
  Next child_ended(Agent agent, std::size_t child, bool) const { return child_aborted(agent, child); }
  Next child_running(Agent agent, std::size_t child) const { return agent.abort_child(child); }
  Next child_aborted(Agent agent, std::size_t) const {
    const auto hook = static_cast<Hook>(agent[hook_]);
    return hook == Hook::kTickStart ? hear_next(agent) : agent.hook_done(hook);
  }

 private:
  static constexpr std::int64_t kUnarmed = INT64_MAX;

  Next hear_next(Agent agent) const {
    for (QueuedEvent& event : agent.events()) {
      if (event.tick <= agent[armed_] || event.heard_by == agent.node().index ||
          event.name.as_string() != name_)
        continue;
      event.heard_by = agent.node().index;
      return step_child(agent, event.data);
    }
    return agent.hook_done(Hook::kTickStart);
  }

  Next step_child(Agent agent, const Value& data) const {
    if (!agent.take_step()) return agent.halt();
    const std::span<const Value> arguments = data.is_list() ? data.as_list() : std::span(&data, 1);
    const std::vector<Variable>& outputs = agent.node().outputs;
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      agent.set(outputs[index], index == 0                  ? agent[target_]
                                : index <= arguments.size() ? arguments[index - 1]
                                                            : Value());
    }
    return agent.enter_child(0);
  }

  std::string name_;
  WordCell armed_;
  WordCell hook_;
  ValueCell target_;
};

}  // namespace

void add_listen_nodes(std::vector<NodeKind>& kinds) {
  declare<Listen>(
      kinds, Category::kDecorator, "Listen",
      "Succeeds at once. From then on, each such event is taken before the tree runs, fills the outputs, "
      "and gives the child one step; a child left running is aborted. An event's data that is a list is "
      "spread over the outputs after the first.")
      .arg("event", ArgType::kString,
           "A name from the game, or one that the tree raises: beforeRunTree, afterRunTree, "
           "afterRunTreeSuccess, "
           "afterRunTreeFailure or treeInterrupted.")
      .required()
      .names(Named::kEvent)
      .input({"target?"})
      .output({"target?", "data..."});
}

}  // namespace brainyard
