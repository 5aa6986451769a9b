// Schedule and Every: actions on timers, one at a time.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/engine/transfer.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

constexpr Micros kForEver = 4 * kLatestTime;

// Seconds, an expression, or [low, high] for a uniform draw.
class DrawnWait {
 public:
  DrawnWait(NodeBuilder& builder, std::string_view name) {
    const Value& given = builder.arg(name);
    if (given.is_null() || (given.is_string() && given.as_string().empty())) return;
    const std::span<const Value> ends = given.is_list() ? given.as_list() : std::span(&given, 1);
    const auto is_time = [](const Value& end) { return end.is_string() || end.to_double() >= 0; };
    if ((given.is_list() && ends.size() != 2) || !std::all_of(ends.begin(), ends.end(), is_time)) {
      builder.error(fmt::format("'{}' must be seconds from 0, an expression, or [low, high]", name));
    } else if (ends.front().to_double() > ends.back().to_double()) {
      builder.error(fmt::format("'{}' has its low end above its high end", name));
    } else {
      for (const Value& end : ends) ends_.emplace_back(builder, name, end);
    }
  }

  bool given() const { return !ends_.empty(); }
  // A wait that faults never passes.
  Micros draw(const Agent& agent) const {
    const std::optional<double> low = ends_.front().get(agent);
    const std::optional<double> high = low && ends_.size() == 2 ? ends_.back().get(agent) : low;
    if (!high) return kForEver;
    return NumberArg::span_of(ends_.size() == 2 ? *low + agent.random() * (*high - *low) : *low);
  }

 private:
  std::vector<NumberArg> ends_;
};

// Its Schedule keeps its timer and starts it.
class Every : public Steps<Every> {
 public:
  explicit Every(NodeBuilder& builder)
      : due(builder.lasting_word("due", Unit::kTime, kNotYet)),
        started(builder.lasting_word("started", Unit::kTick, kNotYet)),
        node_(builder.node()),
        first_(builder, "first"),
        then_(builder, "then"),
        retry_(builder, "retry") {
    if (!parent_is(builder, "Schedule")) builder.error("it must be directly under a Schedule");
    if (builder.arg("first").is_null() && builder.arg("then").is_null())
      builder.error("it needs 'first' or 'then'");
  }

  bool carries_on_from(const OutlineNode&, std::vector<FirstValue>&) const override { return true; }

  Next enter(Agent agent) const { return agent.enter_child(0); }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    if (!succeeded && retry_.given()) set_timer(agent, retry_);
    return agent.end(succeeded);
  }

  void start_first_wait(const brainyard::Agent& agent) const {
    agent[started] = kNotYet;
    set_timer(agent, first_.given() ? first_ : then_);
  }
  void note_start(const brainyard::Agent& agent) const {
    agent[started] = agent.tick();
    set_timer(agent, then_);
  }

  WordCell due;  // kNotYet only if a reload has just added it.
  WordCell started;

 private:
  void set_timer(const brainyard::Agent& agent, const DrawnWait& wait) const {
    agent[due] = agent.now() + (wait.given() ? wait.draw({agent.run(), node_, agent.row()}) : kForEver);
  }

  const Node& node_;
  DrawnWait first_;
  DrawnWait then_;
  DrawnWait retry_;
};

class Schedule : public Steps<Schedule> {
 public:
  explicit Schedule(NodeBuilder& builder)
      : hold_(optional_expression(builder, "hold")),
        freeze_(optional_expression(builder, "freeze")),
        can_sleep_(builder.watch_reads(builder.node())),
        frozen_since_(builder.lasting_word("frozen since", Unit::kTime, kNotYet)) {
    traits = {.flow = Flow::kOneStrand, .outlives_child = true};
  }

  void link(NodeBuilder& builder) override {
    for (const Node* child : builder.node().children) {
      timers_.push_back(dynamic_cast<const Every*>(child->behavior.get()));
      if (!timers_.back()) builder.error("it may hold only Every nodes, but holds " + child->name);
    }
  }
  bool carries_on_from(const OutlineNode&, std::vector<FirstValue>&) const override { return true; }

  Next enter(Agent agent) const {
    agent[frozen_since_] = kNotYet;
    for (const Every* every : timers_) every->start_first_wait(agent);
    return start_next(agent);
  }
  Next resume(Agent agent) const {
    skip_frozen_time(agent);
    for (const Every* every : timers_) {
      if (agent[every->due] == kNotYet) every->start_first_wait(agent);
    }
    if (!agent.child_running(0)) return start_next(agent);
    check_freeze(agent);
    return agent.enter_or_resume_child(0);
  }
  Next child_ended(Agent agent, std::size_t, bool) const { return start_next(agent); }
  Next child_running(Agent agent, std::size_t) const { return wait(agent); }

 private:
  void skip_frozen_time(Agent agent) const {
    if (agent[frozen_since_] == kNotYet) return;
    const Micros frozen_for = agent.now() - shifted(std::exchange(agent[frozen_since_], agent.now()), 0);
    for (const Every* every : timers_) {
      Micros& due = agent[every->due];
      if (due != kNotYet) due = shifted(due, frozen_for);
    }
  }

  bool check_freeze(Agent agent) const {
    const bool frozen = freeze_ && is_met(agent, *freeze_);
    agent[frozen_since_] = frozen ? agent.now() : kNotYet;
    return frozen;
  }

  Next start_next(Agent agent) const {
    if (check_freeze(agent)) return wait(agent);
    agent.charge_if_looping(timers_.size());
    const Every* chosen = nullptr;
    std::size_t place = 0;
    Micros next_due = kNever;
    for (std::size_t child = 0; child < timers_.size(); ++child) {
      const Every* every = timers_[child];
      const Micros due = agent[every->due];
      if (due > agent.now() || agent[every->started] == agent.tick()) {
        next_due = std::min(next_due, due);
      } else if (!chosen || due < agent[chosen->due]) {
        chosen = every;
        place = child;
      }
    }
    if (chosen && !(hold_ && is_met(agent, *hold_))) {
      chosen->note_start(agent);
      return agent.enter_child(place);
    }
    // While it is held, only a change to what `hold` reads can start anything.
    if (!chosen) agent.wake_at(next_due);
    return wait(agent);
  }

  Next wait(Agent agent) const { return can_sleep_ ? agent.waiting() : agent.running(); }

  std::optional<Expression> hold_;
  std::optional<Expression> freeze_;
  bool can_sleep_;
  WordCell frozen_since_;
  std::vector<const Every*> timers_;  // By child.
};

}  // namespace

void add_schedule_nodes(std::vector<NodeKind>& kinds) {
  declare<Schedule>(
      kinds, Category::kComposite, "Schedule",
      "Runs its Every nodes as they fall due, one at a time and the longest overdue first. Their "
      "timers start when it is entered. Each starts at most once a tick. It never ends.")
      .children(1, kAnyNumber)
      .arg("hold", ArgType::kExpression, "While this is true none starts, and the timers run on.")
      .arg("freeze", ArgType::kExpression, "While this is true none starts, and the timers stand still.")
      .outcomes(outcomes::never_ends);
  declare<Every>(
      kinds, Category::kDecorator, "Every",
      "One timer of a Schedule. Each time is seconds, an expression, or `[low, high]` for a uniform "
      "draw. A reload that changes them keeps a running child, and they apply from the next draw.")
      .arg("first", ArgType::kJson, "Until its child is first due; `then`, if not given.")
      .arg("then", ArgType::kJson, "From each start to the next. Without it, the child runs only once.")
      .arg("retry", ArgType::kJson, "From a failure to the next start.");
}

}  // namespace brainyard
