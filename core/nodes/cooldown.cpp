// Cooldown and ResetCooldown: a wait after each success.
#include <fmt/core.h>

#include "core/nodes/kit.hpp"
#include "core/nodes/wait_length.hpp"

namespace brainyard {
namespace {

WordCell cooldown_timer(NodeBuilder& builder) {
  const std::string_view key = builder.arg("key").as_string();
  return key.empty() ? builder.lasting_word("last success", Unit::kTime, kNotYet)
                     : builder.shared_word(fmt::format("cooldown {}", key), Unit::kTime, kNotYet);
}

class Cooldown : public Steps<Cooldown> {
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
  declare<Cooldown>(kinds, Category::kDecorator, "Cooldown",
                    "Fails until `duration` has passed since its child last succeeded.")
      .arg("duration", ArgType::kFloat,
           "Seconds. An expression reads its variables at each attempt, and draws its random numbers once "
           "for each wait.")
      .required()
      .arg("key", ArgType::kString, "Cooldowns of one tree with the same key share their last success.")
      .outcomes(outcomes::as_child_or_fails)
      .role(Role::kCooldown);
  declare<ResetCooldown>(kinds, Category::kAction, "ResetCooldown",
                         "Ends the cooldown of that key, and succeeds.")
      .arg("key", ArgType::kString, "The Cooldown's key.")
      .required();
}

}  // namespace brainyard
