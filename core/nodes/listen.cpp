// Listen: gives its child one step for each event, outside the stack.
#include <algorithm>
#include <utility>

#include "core/nodes/background.hpp"
#include "core/nodes/passed_node.hpp"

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

class Listen : public Steps<Listen>, public Background {
 public:
  explicit Listen(NodeBuilder& builder)
      : name_(builder.arg("event").as_string()),
        armed_(builder.lasting_word("armed for " + name_, Unit::kTick, kUnarmed)),
        hook_(builder.lasting_word("hook")),
        last_seen_as_(builder.lasting_word("last seen as")),
        target_(builder.lasting_value("target")),
        node_(builder.node()),
        passed_(builder) {
    traits = {
        .flow = Flow::kBackground, .takes_steps = true, .writes_outputs = true, .hooks = hooks_for(name_)};
    if (builder.rules() >= 2) hears_after_ = builder.lasting_word("hears after", Unit::kTick);
  }

  Next enter(Agent agent) const {
    set_armed(agent, std::min(agent[armed_], agent.tick()));
    return agent.end(agent.store(target_, agent.input(0)));
  }

  Next hook(Agent agent, Hook hook) const {
    if ((agent[last_seen_as_] | 1) != armed_mark()) catch_up_with_reload(agent, hook);
    if (agent[armed_] == kUnarmed) return agent.hook_done(hook);
    agent[hook_] = static_cast<std::int64_t>(hook);
    if (hook != Hook::kTickStart) return step_child(agent, {});
    // Events that it leaves in the queue must not be heard again next tick.
    if (leaves_events(agent)) agent[*hears_after_] = std::exchange(agent[armed_], agent.tick());
    return hear_next(agent);
  }
  Next child_ended(Agent agent, std::size_t child, bool) const { return child_aborted(agent, child); }
  Next child_running(Agent agent, std::size_t child) const { return agent.abort_child(child); }
  Next child_aborted(Agent agent, std::size_t) const {
    const auto hook = static_cast<Hook>(agent[hook_]);
    return hook == Hook::kTickStart ? hear_next(agent) : agent.hook_done(hook);
  }

  bool is_active(const brainyard::Agent& agent) const override { return agent[armed_] != kUnarmed; }
  void stop(const brainyard::Agent& agent) const override {
    set_armed(agent, kUnarmed);
    agent.store(target_, {});
  }

 private:
  static constexpr std::int64_t kUnarmed = INT64_MAX;

  // `last_seen_as_` holds the node's hash, with the lowest bit set if it was armed. It is never 0.
  std::int64_t armed_mark() const { return static_cast<std::int64_t>(node_.own_hash | 3); }
  void set_armed(const brainyard::Agent& agent, std::int64_t since) const {
    agent[armed_] = since;
    agent[last_seen_as_] = armed_mark() - (since == kUnarmed);
  }

  // The agent has not met this version of the node. It may never enter it again, so if it was listening under
  // another name, or has gone past this place, it starts listening now.
  void catch_up_with_reload(Agent agent, Hook hook) const {
    if (is_active(agent)) return set_armed(agent, agent[armed_]);
    const bool renamed = agent[last_seen_as_] & 1;
    const bool added = !renamed && hook == Hook::kTickStart && passed_.was_passed(agent);
    set_armed(agent, renamed || added ? agent.tick() - 1 : kUnarmed);
    if (added) agent.store(target_, agent.input(0));
  }

  bool leaves_events(const Agent& agent) const {
    return hears_after_ && !agent.events().empty() && agent.run().program.events_taken.has(name_);
  }

  Next hear_next(Agent agent) const {
    const bool leaves = leaves_events(agent);
    const std::int64_t after = agent[leaves ? *hears_after_ : armed_];
    for (QueuedEvent& event : agent.events()) {
      NodeIndex& last_listener = leaves ? event.left_by : event.heard_by;
      if (event.tick <= after || last_listener == agent.node().index || event.name.as_string() != name_)
        continue;
      last_listener = agent.node().index;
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
  WordCell armed_;  // It hears events that came after this tick.
  WordCell hook_;
  WordCell last_seen_as_;
  std::optional<WordCell> hears_after_;  // Rules 2: `armed_` as it was when this tick began.
  ValueCell target_;
  const Node& node_;
  PassedNode passed_;
};

}  // namespace

void add_listen_nodes(std::vector<NodeKind>& kinds) {
  declare<Listen>(
      kinds, Category::kDecorator, "Listen",
      "Succeeds at once. From then on, it hears each such event before the tree runs, fills the outputs, "
      "and gives the child one step; a child left running is aborted. An event's data that is a list is "
      "spread over the outputs after the first.")
      .arg("event", ArgType::kString,
           "A name from the game, or one that the tree raises: beforeRunTree, afterRunTree, "
           "afterRunTreeSuccess, "
           "afterRunTreeFailure or treeInterrupted.")
      .required()
      .names(Named::kEvent)
      .input({"target?"})
      .output({"target?", "data..."}, {Holds::kAnything, Holds::kEventData})
      .role(Role::kListen);
}

}  // namespace brainyard
