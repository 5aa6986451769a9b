// Cooldown and ResetCooldown: a wait after each success.
#include <fmt/core.h>

#include <algorithm>

#include "core/nodes/forgetting.hpp"
#include "core/nodes/wait_length.hpp"

namespace brainyard {
namespace {

WordCell cooldown_timer(NodeBuilder& builder) {
  const std::string_view key = builder.arg("key").as_string();
  return key.empty() ? builder.lasting_word("last success", Unit::kTime, kNotYet)
                     : builder.shared_word(fmt::format("cooldown {}", key), Unit::kTime, kNotYet);
}

class Cooldown : public Steps<Cooldown>, public SharesMemory {
 public:
  explicit Cooldown(NodeBuilder& builder)
      : last_success_(cooldown_timer(builder)),
        duration_(builder, "duration", builder.arg("key").as_string()) {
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
    const std::optional<Micros> duration = duration_.span(agent, agent[last_success_]);
    if (!duration) return agent.give_up();
    return is_over(agent, *duration) ? agent.enter_child(0) : agent.end(false);
  }

  void forget_shared(const brainyard::Agent& agent) const override { agent[last_success_] = kNotYet; }

 private:
  // An agent whose cooldown is not over is woken when it ends. This uses masks, since the processor could
  // not predict a branch.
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
  WaitLength duration_;
};

// A Cooldown with `per`. Each timer is a list, with the items that TimerItem names.
class CooldownPerValue : public Steps<CooldownPerValue> {
 public:
  explicit CooldownPerValue(NodeBuilder& builder)
      : per_(optional_expression(builder, "per")),
        duration_(builder, "duration"),
        timers_(builder.lasting_value("timers", Unit::kTime)),
        value_(builder.value("value")),
        length_(builder.word("length")) {
    traits.repeatable = true;
    if (!builder.arg("key").as_string().empty()) builder.error("it takes 'key' or 'per', but not both");
  }

  Next enter(Agent agent) const {
    const std::optional<Value> value = agent.evaluate(*per_);
    if (!value) return agent.give_up();
    const std::span<const Value> timers = agent[timers_].as_list();
    agent.charge_if_looping(timers.size());
    const auto own = std::find_if(timers.begin(), timers.end(),
                                  [&](const Value& timer) { return item(timer, kValue) == *value; });
    const bool known = own != timers.end();
    const std::optional<Micros> length = span_with_stream(duration_, agent, known ? whole(*own, kDraw) : 0);
    if (!length) return agent.give_up();
    if (known && agent.now() < whole(*own, kLastSuccess) + *length) {
      agent.wake_at(whole(*own, kLastSuccess) + *length);
      return agent.end(false);
    }
    if (!known && timers.size() >= kMostTimers && !drop_expired(agent)) return agent.give_up();
    agent[length_] = *length;
    return agent.store(value_, *value) ? agent.enter_child(0) : agent.give_up();
  }

  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    if (!succeeded) return agent.end(false);
    std::vector<Value> timers =
        timers_without(agent, [&](const Value& timer) { return item(timer, kValue) == agent[value_]; });
    const double draw = duration_.draws_random() ? agent.random() * 0x1p53 : 0;
    timers.push_back(Value::list({Value::number(static_cast<double>(agent.now())), agent[value_],
                                  Value::number(static_cast<double>(agent[length_])), Value::number(draw)}));
    agent.stay_awake();
    return agent.end(agent.store(timers_, Value::list(std::move(timers))));
  }

 private:
  static constexpr std::size_t kMostTimers = 256;
  enum TimerItem : std::uint8_t { kLastSuccess, kValue, kLength, kDraw };

  // An imported brain may hold anything.
  static const Value& item(const Value& timer, TimerItem at) {
    return at < timer.as_list().size() ? timer.as_list()[at] : Value::null();
  }
  static std::int64_t whole(const Value& timer, TimerItem at) {
    const double number = item(timer, at).as_number();
    return number > -0x1p60 && number < 0x1p60 ? static_cast<std::int64_t>(number) : 0;
  }

  template <class Unwanted>
  std::vector<Value> timers_without(const Agent& agent, Unwanted unwanted) const {
    const std::span<const Value> all = agent[timers_].as_list();
    std::vector<Value> timers(all.begin(), all.end());
    std::erase_if(timers, unwanted);
    return timers;
  }

  // False, with the error reported, if that makes no room.
  bool drop_expired(Agent agent) const {
    std::vector<Value> timers = timers_without(agent, [&](const Value& timer) {
      return whole(timer, kLastSuccess) + whole(timer, kLength) <= agent.now();
    });
    if (timers.size() < kMostTimers) return agent.store(timers_, Value::list(std::move(timers)));
    agent.report(ErrorCode::kLimit, fmt::format("it can time at most {} values at once", kMostTimers));
    return false;
  }

  std::optional<Expression> per_;
  NumberArg duration_;
  ValueCell timers_;
  ValueCell value_;  // Of `per`, while the child runs.
  WordCell length_;
};

std::unique_ptr<Behavior> make_cooldown(NodeBuilder& builder) {
  if (builder.arg("per").is_null()) return std::make_unique<Cooldown>(builder);
  return std::make_unique<CooldownPerValue>(builder);
}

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

}  // namespace

void add_cooldown_nodes(std::vector<NodeKind>& kinds) {
  KindDeclaration(kinds, Category::kDecorator, "Cooldown",
                  "Fails until `duration` has passed since its child last succeeded.", make_cooldown)
      .arg("duration", ArgType::kFloat,
           "Seconds. An expression reads its variables at each attempt, and draws its random numbers once "
           "for each wait.")
      .required()
      .arg("key", ArgType::kString, "Cooldowns of one tree with the same key share their last success.")
      .arg("per", ArgType::kExpression,
           "One timer for each value of this, such as each skill; at most 256 at once.")
      .outcomes(outcomes::as_child_or_fails)
      .role(Role::kCooldown);
  declare<ResetCooldown>(kinds, Category::kAction, "ResetCooldown",
                         "Ends the cooldown of that key, and succeeds.")
      .arg("key", ArgType::kString, "The Cooldown's key.")
      .required();
}

}  // namespace brainyard
