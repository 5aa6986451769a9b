// Pick: chooses among candidates, such as the things nearby.
#include <algorithm>
#include <cmath>

#include "core/engine/probe.hpp"
#include "core/engine/search.hpp"
#include "core/game/game_file.hpp"
#include "core/maths/maths.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class Pick : public Steps<Pick> {
 public:
  explicit Pick(NodeBuilder& builder)
      : from_(optional_expression(builder, "from")),
        where_(about_candidate(builder, "where")),
        skip_(builder, "skip"),
        count_(builder, "count") {
    read_order(builder);
    const auto reads_distance = [](const std::optional<Expression>& one) {
      return one && one->world_reads().distance;
    };
    if (reads_distance(where_) || reads_distance(score_)) {
      position_key_ = position_key_of(builder.game());
      position_ = builder.variable(position_key_);
    }
    traits = {.repeatable = order_ != Order::kRandom && order_ != Order::kWeighted, .writes_outputs = true};
  }

  Next enter(Agent agent) const {
    const std::optional<Value> from = agent.evaluate(*from_);
    const std::optional<double> skip = skip_.get(agent, 0), count = count_.get(agent, 1);
    if (!from || !skip || !count) return agent.give_up();
    if (!from->is_null() && !from->is_list()) return agent.fault("'from' must give a list");
    std::vector<Scored> scored;
    if (!score_all(agent, from->as_list(), scored)) return agent.give_up();
    std::stable_sort(scored.begin(), scored.end(),
                     [](const Scored& a, const Scored& b) { return a.rank < b.rank; });
    const auto within = [](double number, std::size_t most) {
      return static_cast<std::size_t>(std::clamp(number, 0.0, static_cast<double>(most)));
    };
    const std::span<const Scored> rest = std::span(scored).subspan(within(*skip, scored.size()));
    std::vector<Value> picked;
    for (const Scored& each : rest.first(within(*count, rest.size()))) picked.push_back(*each.item);
    if (ReadListener* listener = agent.run().listener) listener->picked(agent, picked);
    if (picked.empty()) return agent.end(false, Value());
    return agent.end(true, count_.given() ? Value::list(std::move(picked)) : picked.front());
  }

 private:
  enum class Order : std::uint8_t { kAsListed, kLowest, kHighest, kWeighted, kRandom };
  struct Scored {
    const Value* item;
    double rank;  // The lowest comes first.
  };

  std::optional<Expression> about_candidate(NodeBuilder& builder, std::string_view name) const {
    if (builder.arg(name).is_null()) return std::nullopt;
    return builder.candidate_expression(builder.arg(name).as_string(), builder.arg("from").as_string(),
                                        from_ && from_->world_reads().only_searches);
  }

  void read_order(NodeBuilder& builder) {
    int orders = 0;
    for (const auto& [name, order] : {std::pair("lowest", Order::kLowest),
                                      {"highest", Order::kHighest},
                                      {"weight", Order::kWeighted},
                                      {"random", Order::kRandom}}) {
      if (!builder.arg(name).is_true()) continue;
      ++orders;
      order_ = order;
      if (order != Order::kRandom) score_ = about_candidate(builder, name);
    }
    if (orders > 1) builder.error("give only one of 'lowest', 'highest', 'random' and 'weight'");
  }

  Value distance_to(Agent agent, const std::optional<Position3>& own, const Value& item) const {
    const std::optional<std::uint64_t> id = item.to_unsigned();
    const auto other =
        own && id ? finite_point(agent.entity(*id, position_key_, position_.slot)) : std::nullopt;
    return other ? Value::number(distance_apart(*own, *other)) : Value();
  }

  // NaN leaves the candidate out.
  double rank_of(Agent agent, double score) const {
    if (order_ == Order::kRandom) return agent.random();
    if (order_ == Order::kAsListed) return 0;
    if (order_ != Order::kWeighted) return order_ == Order::kLowest ? score : -score;
    // Exponential times: the first to come is each one with a chance in step with its weight.
    return score > 0 ? -maths::log(1 - agent.random()) / score : std::nan("");
  }

  // False if the agent's budget is spent, which has been reported.
  bool score_all(Agent agent, std::span<const Value> items, std::vector<Scored>& scored) const {
    agent.charge(price::kThing * items.size());
    const auto own = position_.used() ? position_of(agent, agent.get(position_)) : std::nullopt;
    for (const Value& item : items) {
      if (!agent.may_work()) break;
      const Candidate candidate{item, distance_to(agent, own, item)};
      if (where_ && !agent.evaluate_for(*where_, candidate).is_true()) continue;
      const double rank = rank_of(agent, score_ ? agent.evaluate_for(*score_, candidate).to_double() : 0);
      if (!std::isnan(rank)) scored.push_back({&item, rank});
    }
    if (agent.may_work()) return true;
    agent.report(ErrorCode::kBudgetExceeded, agent.run().describe_spent_budget(agent.row()));
    return false;
  }

  std::optional<Expression> from_;
  std::optional<Expression> where_;
  std::optional<Expression> score_;
  Order order_ = Order::kAsListed;
  NumberArg skip_;
  NumberArg count_;
  std::string position_key_;
  Variable position_;  // Used only if an expression reads `it.distance`.
};

}  // namespace

void add_pick_nodes(std::vector<NodeKind>& kinds) {
  using enum ArgType;
  declare<Pick>(
      kinds, Category::kAction, "Pick",
      "Outputs the first candidate in the order given. Ties, and no order, keep the list's. Fails if "
      "none is left. In its expressions, `it.id`, `it.distance` and `it.KEY` describe the candidate.")
      .arg("from", kExpression, "A list of ids, or of rows.")
      .required()
      .arg("where", kExpression, "Leaves out the candidates for which it is not true.")
      .arg("lowest", kExpression,
           "Orders by this, from the lowest. A candidate whose score is unset is left out.")
      .arg("highest", kExpression, "The same, from the highest.")
      .arg("random", kBool, "Orders at random.")
      .arg("weight", kExpression,
           "Orders at random, with a chance in step with this. 0 leaves a candidate out.")
      .arg("skip", kInt, "How many to pass over.")
      .arg("count", kInt, "Output a list of up to this many.")
      .output({"picked"});
}

}  // namespace brainyard
