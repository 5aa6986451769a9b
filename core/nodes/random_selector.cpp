// RandomSelector and RandomSequence: children in a random order.
#include <fmt/core.h>

#include <algorithm>

#include "core/nodes/kit.hpp"
#include "core/nodes/tried_children.hpp"

namespace brainyard {
namespace {

class RandomSelector : public Steps<RandomSelector> {
 public:
  RandomSelector(NodeBuilder& builder, bool go_on)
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

}  // namespace

void add_random_selector_nodes(std::vector<NodeKind>& kinds) {
  for (const bool sequence : {false, true}) {
    declare<RandomSelector>(
        kinds, Category::kComposite, sequence ? "RandomSequence" : "RandomSelector",
        sequence ? "A Sequence whose children run in an order drawn from the agent's random stream."
                 : "A Selector whose children are tried in an order drawn from the agent's random stream.",
        sequence)
        .arg("weights", ArgType::kFloat,
             "One for each child; a heavier one tends to come sooner, and 0 comes last.")
        .list();
  }
}

}  // namespace brainyard
