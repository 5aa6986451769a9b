// Composites that choose the order of their children as they run.
#include <fmt/core.h>

#include <cmath>

#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

// Which children an agent has tried in this run.
class TriedChildren {
 public:
  explicit TriedChildren(NodeBuilder& builder) {
    for (std::size_t first = 0; first < builder.source().children.size(); first += 64) {
      words_.push_back(builder.word(fmt::format("tried {}", first)));
    }
  }

  void clear(Agent agent) const {
    for (const WordCell word : words_) agent[word] = 0;
  }
  void add(Agent agent, std::size_t child) const {
    agent[words_[child / 64]] |= std::int64_t{1} << child % 64;
  }
  bool has(Agent agent, std::size_t child) const { return agent[words_[child / 64]] >> child % 64 & 1; }

 private:
  std::vector<WordCell> words_;
};

void require_one_for_each_child(NodeBuilder& builder, std::string_view name) {
  const std::size_t given = builder.arg(name).as_list().size();
  const std::size_t children = builder.source().children.size();
  if (given != children)
    builder.error(fmt::format("'{}' has {} entries for {} children", name, given, children));
}

double number_in(Agent agent, WordCell cell) { return std::bit_cast<double>(agent[cell]); }

class RandomOrder : public Steps<RandomOrder> {
 public:
  RandomOrder(NodeBuilder& builder, bool go_on)
      : go_on_(go_on), count_(builder.source().children.size()), tried_(builder) {
    traits.tied_to_children = true;
    if (!builder.arg("weights").as_list().empty()) require_one_for_each_child(builder, "weights");
    for (const Value& weight : builder.arg("weights").as_list()) {
      if (weight.as_number() < 0) builder.error("'weights' cannot be negative");
      weights_.push_back(
          {NumberArg(builder, "weights", weight), builder.word(fmt::format("weight {}", weights_.size()))});
    }
  }

  Next enter(Agent agent) const {
    tried_.clear(agent);
    for (const Weight& weight : weights_) {
      const std::optional<double> number = weight.source.get(agent);
      if (!number) return agent.give_up();
      agent[weight.cell] = std::bit_cast<std::int64_t>(std::max(*number, 0.0));
    }
    return draw(agent);
  }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    return succeeded == go_on_ ? draw(agent) : agent.end(succeeded);
  }

 private:
  struct Weight {
    NumberArg source;
    WordCell cell;
  };

  double weight_of(Agent agent, std::size_t child) const {
    return weights_.empty() ? 1 : number_in(agent, weights_[child].cell);
  }

  // One draw for each child run. Those that weigh nothing come last, in order.
  Next draw(Agent agent) const {
    double total = 0;
    std::size_t chosen = count_;
    for (std::size_t child = 0; child < count_; ++child) {
      if (tried_.has(agent, child)) continue;
      total += weight_of(agent, child);
      chosen = std::min(chosen, child);
    }
    if (chosen == count_) return agent.end(go_on_);
    double left = agent.random() * total;
    for (std::size_t child = chosen; child < count_ && left >= 0; ++child) {
      if (tried_.has(agent, child) || weight_of(agent, child) == 0) continue;
      chosen = child;
      left -= weight_of(agent, child);
    }
    tried_.add(agent, chosen);
    return agent.enter_child(chosen);
  }

  bool go_on_;
  std::size_t count_;
  TriedChildren tried_;
  std::vector<Weight> weights_;
};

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

void add_choice_nodes(std::vector<NodeKind>& kinds) {
  for (const bool sequence : {false, true}) {
    declare<RandomOrder>(
        kinds, Category::kComposite, sequence ? "RandomSequence" : "RandomSelector",
        sequence ? "A Sequence whose children run in an order drawn from the agent's random stream."
                 : "A Selector whose children are tried in an order drawn from the agent's random stream.",
        sequence)
        .arg("weights", ArgType::kFloat,
             "One for each child; a heavier one tends to come sooner, and 0 comes last.")
        .list();
  }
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
