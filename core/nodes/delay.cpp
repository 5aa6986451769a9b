// Delay: gives its child one step later on, outside the stack.
#include <fmt/core.h>

#include <algorithm>

#include "core/nodes/background.hpp"

namespace brainyard {
namespace {

// Each entry starts a timer of its own. A timer is a list of its deadline and the cached values, and the
// soonest timer comes first.
class Delay : public Steps<Delay>, public Background {
 public:
  explicit Delay(NodeBuilder& builder)
      : delay_(builder, "delay", 0), timers_(builder.lasting_value("timers", Unit::kTime)) {
    traits = {.flow = Flow::kBackground, .takes_steps = true, .hooks = hook_bit(Hook::kTickStart)};
    for (const Value& key : builder.arg("cacheVars").as_list()) {
      cached_.push_back(
          {builder.variable(key.as_string()), builder.value(fmt::format("displaced {}", cached_.size()))});
    }
  }

  Next enter(Agent agent) const {
    const std::optional<Micros> span = delay_.span(agent);
    if (!span) return agent.give_up();
    const std::span<const Value> pending = agent[timers_].as_list();
    if (pending.size() >= agent.run().limits.agent_events) {
      agent.report(ErrorCode::kLimit,
                   fmt::format("its timers are at the limit agent_events ({})", pending.size()));
      return agent.give_up();
    }
    const Micros deadline = agent.now() + *span;
    std::vector<Value> timer{Value::number(static_cast<double>(deadline))};
    for (const Cache& cache : cached_) timer.push_back(agent.get(cache.variable));
    std::vector<Value> timers(pending.begin(), pending.end());
    const auto later = std::find_if(timers.begin(), timers.end(),
                                    [&](const Value& other) { return deadline_of(other) > deadline; });
    timers.insert(later, Value::list(std::move(timer)));
    agent.wake_at(deadline);
    return agent.end(agent.store(timers_, Value::list(std::move(timers))));
  }

  Next hook(Agent agent, Hook hook) const {
    const std::span<const Value> pending = agent[timers_].as_list();
    if (pending.empty()) return agent.hook_done(hook);
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it must outlive the list.
    const Value timer = pending.front();
    if (agent.now() < deadline_of(timer)) {
      agent.wake_at(deadline_of(timer));
      return agent.hook_done(hook);
    }
    if (!agent.take_step()) return agent.halt();
    agent.store(timers_, pending.size() == 1 ? Value() : Value::list({pending.begin() + 1, pending.end()}));
    for (const Cache& cache : cached_) agent.store(cache.displaced, agent.get(cache.variable));
    for (std::size_t index = 0; index < cached_.size() && index + 1 < timer.as_list().size(); ++index) {
      agent.set(cached_[index].variable, timer.as_list()[index + 1]);
    }
    return agent.enter_child(0);
  }

  Next child_ended(Agent agent, std::size_t child, bool) const { return child_aborted(agent, child); }
  Next child_running(Agent agent, std::size_t child) const { return agent.abort_child(child); }
  Next child_aborted(Agent agent, std::size_t) const {
    put_back(agent);
    return hook(agent, Hook::kTickStart);
  }
  Next abort(Agent agent) const {
    put_back(agent);
    return agent.aborted();
  }

  bool is_active(const brainyard::Agent& agent) const override { return !agent[timers_].is_null(); }
  void stop(const brainyard::Agent& agent) const override { agent.store(timers_, {}); }

 private:
  struct Cache {
    Variable variable;
    ValueCell displaced;
  };

  static Micros deadline_of(const Value& timer) {
    const double deadline = timer.as_list().empty() ? 0 : timer.as_list().front().as_number();
    return deadline > -0x1p62 && deadline < 0x1p62 ? static_cast<Micros>(deadline) : kNever;
  }

  void put_back(Agent agent) const {
    for (const Cache& cache : cached_) agent.set(cache.variable, agent[cache.displaced]);
    agent.clear_passing_values();
  }

  NumberArg delay_;
  ValueCell timers_;
  std::vector<Cache> cached_;
};

}  // namespace

void add_delay_nodes(std::vector<NodeKind>& kinds) {
  declare<Delay>(
      kinds, Category::kDecorator, "Delay",
      "Succeeds at once. When the delay has passed, its child gets one step before the tree runs; a child "
      "left running is aborted.")
      .arg("delay", ArgType::kFloat, "Seconds; 0, the next tick, if not given.")
      .or_input(0)
      .arg("cacheVars", ArgType::kString, "Variables that the child sees as they were when the delay began.")
      .list()
      .input({"delay?"}, {Holds::kNumber})
      .role(Role::kDelay);
}

}  // namespace brainyard
