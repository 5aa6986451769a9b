// UtilitySelector: children in order of their scores.
#include <fmt/core.h>

#include <cmath>

#include "core/nodes/kit.hpp"
#include "core/nodes/tried_children.hpp"

namespace brainyard {
namespace {

class UtilitySelector : public Steps<UtilitySelector> {
 public:
  explicit UtilitySelector(NodeBuilder& builder)
      : reactive_(builder.arg("reactive").is_true()),
        margin_source_(builder, "margin"),
        margin_(builder.word("margin")),
        current_(builder.word("current", Unit::kChild)),
        tried_(builder) {
    traits = {.flow = reactive_ ? Flow::kOneStrand : Flow::kInline, .tied_to_children = true};
    require_one_for_each_child(builder, "scores");
    for (const Value& text : builder.arg("scores").as_list()) {
      scores_.push_back(
          {builder.expression(text.as_string()), builder.word(fmt::format("score {}", scores_.size()))});
    }
    can_sleep_ = !reactive_ || builder.watch_reads(builder.node());
  }

  Next enter(Agent agent) const {
    tried_.clear(agent);
    const std::optional<double> margin = margin_source_.get(agent, 0);
    if (!margin || !score(agent)) return agent.give_up();
    agent[margin_] = std::bit_cast<std::int64_t>(*margin);
    agent[current_] = best_untried(agent);
    return enter_current(agent);
  }

  Next resume(Agent agent) const {
    const std::int64_t current = agent[current_];
    const std::int64_t best = score(agent) ? best_untried(agent) : kNone;
    if (best != kNone && current != kNone) {
      const bool leads = score_of(agent, best) > score_of(agent, current) + number_in(agent, margin_);
      if (best == current || !leads) return agent.enter_or_resume_child(current);
    }
    agent[current_] = best;
    return agent.abort_child_or(0, [&] { return enter_current(agent); });
  }

  // A child that failed stays out until the selector starts afresh, or it would win and fail on every tick.
  Next child_ended(Agent agent, std::size_t child, bool succeeded) const {
    if (succeeded) return agent.end(true);
    tried_.add(agent, child);
    agent[current_] = best_untried(agent);
    return enter_current(agent);
  }
  Next child_running(Agent agent, std::size_t) const {
    return can_sleep_ ? agent.waiting() : agent.running();
  }
  Next child_aborted(Agent agent, std::size_t) const { return enter_current(agent); }

 private:
  static constexpr std::int64_t kNone = -1;
  struct Score {
    std::optional<Expression> expression;
    WordCell cell;
  };

  double score_of(Agent agent, std::int64_t child) const { return number_in(agent, scores_[child].cell); }

  bool score(Agent agent) const {
    for (const Score& entry : scores_) {
      const std::optional<Value> value = agent.evaluate(*entry.expression);
      if (!value) return false;
      const double number = value->is_null() ? -HUGE_VAL : value->to_double();
      if (std::isnan(number)) {
        agent.report(ErrorCode::kScriptError,
                     fmt::format("the score '{}' is not a number", entry.expression->text()));
        return false;
      }
      agent[entry.cell] = std::bit_cast<std::int64_t>(number);
    }
    return true;
  }

  std::int64_t best_untried(Agent agent) const {
    std::int64_t best = kNone;
    for (std::int64_t child = 0; child < std::ssize(scores_); ++child) {
      if (!tried_.has(agent, child) && (best == kNone || score_of(agent, child) > score_of(agent, best)))
        best = child;
    }
    return best;
  }

  Next enter_current(Agent agent) const {
    return agent[current_] == kNone ? agent.end(false) : agent.enter_child(agent[current_]);
  }

  bool reactive_;
  bool can_sleep_ = true;
  NumberArg margin_source_;
  WordCell margin_;
  WordCell current_;
  TriedChildren tried_;
  std::vector<Score> scores_;
};

}  // namespace

void add_utility_selector_nodes(std::vector<NodeKind>& kinds) {
  declare<UtilitySelector>(
      kinds, Category::kComposite, "UtilitySelector",
      "A Selector that tries its children from the highest score down; the earlier child wins a tie.")
      .arg("scores", ArgType::kExpression, "One for each child. An unset score is the lowest of all.")
      .list()
      .required()
      .arg("reactive", ArgType::kBool,
           "Score again on every tick, and switch to a child that leads and has not yet failed.")
      .arg("margin", ArgType::kFloat, "The lead that a child must pass to take over.");
}

}  // namespace brainyard
