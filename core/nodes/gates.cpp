// Decorators that remember earlier runs, and by them decide whether their child runs at all.
#include <fmt/core.h>

#include <algorithm>

#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

constexpr Micros kNotYet = INT64_MIN;

// A result kept in a word, where 0 is none.
std::int64_t remembered(bool succeeded) { return succeeded ? 1 : -1; }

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

WordCell cooldown_timer(NodeBuilder& builder) {
  const std::string_view key = builder.arg("key").as_string();
  return key.empty() ? builder.lasting_word("last success", Unit::kTime, kNotYet)
                     : builder.shared_word(fmt::format("cooldown {}", key), Unit::kTime, kNotYet);
}

class Cooldown : public Steps<Cooldown> {
 public:
  explicit Cooldown(NodeBuilder& builder)
      : last_success_(cooldown_timer(builder)), duration_(builder, "duration") {
    traits.repeatable = true;
  }

  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    if (point.signal == Signal::kEnter) {
      return duration_.is_constant() ? enter_all(*point.node, rows, run) : Steps::run(point, rows, run);
    }
    if (point.signal == Signal::kChildSucceeded) {
      fill_rows(run.words(last_success_), rows, run.now);
      fill_rows(run.words(kWakeTime), rows, INT64_MIN);
    }
    end_all_as_child_did(point, rows, run);
  }

  Next enter(Agent agent) const {
    const std::optional<Micros> duration = duration_.span(agent);
    if (!duration) return agent.give_up();
    return is_over(agent, *duration) ? agent.enter_child(0) : agent.end(false);
  }

 private:
  // If not, the agent wakes when it is. Masks, not branches: who is ready is as good as random.
  [[gnu::always_inline]] bool is_over(const Agent& agent, Micros duration) const {
    const Micros last = agent[last_success_];
    const bool over = last <= agent.now() - duration;
    const Micros mask = -static_cast<Micros>(over);
    agent.wake_at((((last & ~mask) + duration) & ~mask) | (kNever & mask));
    return over;
  }

  void enter_all(const Node& node, std::span<const Row> rows, ChunkRun& run) const {
    const Micros duration = duration_.constant_span();
    for (const Row row : rows) __builtin_prefetch(run.words(last_success_) + row);
    run.queues.split(rows, node.children.front()->enter, node.on_failure,
                     [&](std::size_t at) { return is_over(Agent(run, node, rows[at]), duration); });
  }

  WordCell last_success_;
  NumberArg duration_;
};

class ResetCooldown : public Steps<ResetCooldown> {
 public:
  explicit ResetCooldown(NodeBuilder& builder) : last_success_(cooldown_timer(builder)) {}

  Next enter(Agent agent) const {
    agent[last_success_] = kNotYet;
    agent.stay_awake();
    return agent.end(true);
  }

 private:
  WordCell last_success_;
};

class Throttle : public Steps<Throttle> {
 public:
  explicit Throttle(NodeBuilder& builder)
      : interval_(builder, "interval"),
        began_(builder.word("began", Unit::kTime)),
        last_began_(builder.lasting_word("last began", Unit::kTime, kNotYet)),
        last_result_(builder.lasting_word("last result")) {}

  Next enter(Agent agent) const {
    const std::optional<Micros> interval = interval_.span(agent);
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
  NumberArg interval_;
  WordCell began_;
  WordCell last_began_;
  WordCell last_result_;
};

class Cached : public Steps<Cached> {
 public:
  explicit Cached(NodeBuilder&) {}

  void link(NodeBuilder& builder) override {
    const Node& child = *builder.node().children.front();
    std::vector<std::string> keys = builder.keys_read(child);
    for (const Value& key : builder.arg("keys").as_list()) {
      if (std::find(keys.begin(), keys.end(), key.as_string()) == keys.end())
        keys.emplace_back(key.as_string());
    }
    for (const std::string& key : keys)
      seen_.push_back({builder.variable(key), builder.lasting_value("seen " + key)});
    // Named after the child, so that a reload which changes the child forgets its result.
    result_ = builder.lasting_word(fmt::format("result of {:x}", child.subtree_hash));
  }

  Next enter(Agent agent) const {
    const auto unchanged = [&](const Seen& seen) { return agent.get(seen.variable) == agent[seen.cell]; };
    if (agent[result_] && std::all_of(seen_.begin(), seen_.end(), unchanged))
      return agent.end(agent[result_] > 0);
    agent[result_] = 0;
    for (const Seen& seen : seen_) {
      if (!agent.store(seen.cell, agent.get(seen.variable))) return agent.give_up();
    }
    return agent.enter_child(0);
  }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    agent[result_] = remembered(succeeded);
    return agent.end(succeeded);
  }

 private:
  struct Seen {
    Variable variable;
    ValueCell cell;
  };

  std::vector<Seen> seen_;
  WordCell result_;
};

}  // namespace

void add_gate_nodes(std::vector<NodeKind>& kinds) {
  using enum Category;
  declare<Once>(
      kinds, kDecorator, "Once",
      "The first time, succeeds when its child ends, however it ends. Ever after, fails without running it.");
  declare<Limiter>(
      kinds, kDecorator, "Limiter",
      "Gives its child's result until the child has ended `maxLoop` times; then fails without running it.")
      .arg("maxLoop", ArgType::kInt, "How many runs the agent gets.")
      .required();
  declare<Cooldown>(kinds, kDecorator, "Cooldown",
                    "Fails until `duration` has passed since its child last succeeded.")
      .arg("duration", ArgType::kFloat, "Seconds.")
      .required()
      .arg("key", ArgType::kString, "Cooldowns of one tree with the same key share their last success.");
  declare<ResetCooldown>(kinds, kAction, "ResetCooldown", "Ends the cooldown of that key, and succeeds.")
      .arg("key", ArgType::kString, "The Cooldown's key.")
      .required();
  declare<Throttle>(
      kinds, kDecorator, "Throttle",
      "Starts its child at most once an interval, and gives the last result in between. A running child "
      "is resumed as usual.")
      .arg("interval", ArgType::kFloat, "Seconds from one start to the next.")
      .required();
  declare<Cached>(
      kinds, kDecorator, "Cached",
      "Gives its child's last result, without running it, while the variables in the child's expressions "
      "and inputs are as they were when it started.")
      .arg("keys", ArgType::kString, "More variables to compare, such as those that a Lua task reads.")
      .list();
}

}  // namespace brainyard
