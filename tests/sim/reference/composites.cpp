// Nodes that choose among children.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/value/text.hpp"
#include "tests/sim/reference/kinds.hpp"
#include "tests/sim/reference/world.hpp"

namespace brainyard::reference {
namespace {

std::vector<std::size_t> every_child(const Node& node) {
  std::vector<std::size_t> indexes(node.children.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  return indexes;
}

// Goes through memory.order for as long as the children give `carry_on`.
Status follow_order(Turn& turn, Status carry_on) {
  for (Memory& memory = turn.memory; memory.index < memory.order.size(); ++memory.index) {
    const Status status = turn.child(memory.order[memory.index]);
    if (status != carry_on) return status;
  }
  return carry_on;
}

template <Status kCarryOn>
Status in_order(Turn& turn) {
  if (turn.fresh) turn.memory.order = every_child(turn.node);
  return follow_order(turn, kCarryOn);
}

template <Status kCarryOn>
Status from_the_first_child(Turn& turn) {
  if (turn.fresh) forget_kept_results(turn.node);
  std::vector<Node>& children = turn.node.children;
  for (std::size_t i = 0; i < children.size(); ++i) {
    const std::size_t position = turn.agent.commands.size();
    const Status status = turn.child(i);
    if (status == kCarryOn) continue;
    for (std::size_t later = i + 1; later < children.size(); ++later) {
      turn.agent.abort_listing_at(children[later], position);
    }
    return status;
  }
  return kCarryOn;
}

template <Status kCarryOn>
Status in_drawn_order(Turn& turn) {
  const auto weights = turn.arg("weights").as_list();
  const auto weight = [&](std::size_t child) { return weights.empty() ? 1 : weights[child].as_number(); };
  if (turn.fresh) turn.memory.order = every_child(turn.node);
  std::vector<std::size_t>& untried = turn.memory.order;
  for (bool resuming = !turn.fresh; resuming || !untried.empty(); resuming = false) {
    if (!resuming) {
      double total = 0;
      for (const std::size_t child : untried) total += weight(child);
      double point = turn.agent.random() * total;
      auto drawn = untried.begin();
      while (drawn + 1 != untried.end() && (point -= weight(*drawn)) >= 0) ++drawn;
      turn.memory.index = *drawn;
      untried.erase(drawn);
    }
    const Status status = turn.child(turn.memory.index);
    if (status != kCarryOn) return status;
  }
  return kCarryOn;
}

Status utility_selector(Turn& turn) {
  Memory& memory = turn.memory;
  if (!turn.fresh && !turn.arg("reactive").is_true()) return follow_order(turn, Status::kFailure);
  if (turn.fresh) {
    memory.order = every_child(turn.node);
    memory.limit = turn.number_arg("margin", 0);
  }
  std::vector<double> scores;
  for (const Value& text : turn.arg("scores").as_list()) {
    const Value score = turn.evaluate(text);
    if (const auto& witness = turn.agent.world.read_witness)
      witness(turn.agent, turn.node, text.as_string(), score);
    scores.push_back(score.is_null() ? -HUGE_VAL : turn.number(score));
  }

  // Children that have failed are out of the running.
  const auto untried = memory.order.begin() + static_cast<std::ptrdiff_t>(memory.index);
  const std::size_t current = *untried;
  std::sort(untried, memory.order.end(), [&](std::size_t a, std::size_t b) {
    return scores[a] != scores[b] ? scores[a] > scores[b] : a < b;
  });
  if (!turn.fresh) {
    if (scores[*untried] > scores[current] + memory.limit) {
      turn.agent.abort(turn.node.children[current]);
    } else {
      const auto kept = std::find(untried, memory.order.end(), current);
      std::rotate(untried, kept, kept + 1);
    }
  }
  return follow_order(turn, Status::kFailure);
}

// Knows only the simulated project's model, which has every optional field and no activation but relu.
std::size_t network_choice(const Value& model, std::vector<double> units) {
  for (std::size_t i = 0; i < units.size(); ++i) {
    units[i] = (units[i] - model.field("mean").as_list()[i].as_number()) /
               model.field("scale").as_list()[i].as_number();
  }
  for (const Value& layer : model.field("layers").as_list()) {
    std::vector<double> next;
    for (const Value& row : layer.field("weights").as_list()) {
      double sum = layer.field("bias").as_list()[next.size()].as_number();
      for (std::size_t i = 0; i < units.size(); ++i) sum += row.as_list()[i].as_number() * units[i];
      next.push_back(layer.field("activation").as_string() == "relu" ? std::max(sum, 0.0) : sum);
    }
    units = std::move(next);
  }
  return static_cast<std::size_t>(std::max_element(units.begin(), units.end()) - units.begin());
}

Status policy(Turn& turn) {
  if (turn.fresh) {
    std::vector<double> inputs;
    for (const Value& text : turn.arg("inputs").as_list()) {
      const Value input = turn.evaluate(text);
      inputs.push_back(input.is_bool() ? input.is_true() : turn.number(input));
    }
    turn.memory.index =
        network_choice(turn.agent.world.files.at(to_text(turn.arg("model"))), std::move(inputs));
  }
  return turn.child(turn.memory.index);
}

// Gives each unfinished child its turn, unless one of them gives `stop_at` first.
void run_unfinished(Turn& turn, std::optional<Status> stop_at = std::nullopt) {
  for (std::size_t i = 0; i < turn.node.children.size(); ++i) {
    if (turn.memory.ended.contains(i)) continue;
    const Status status = turn.child(i);
    if (status != Status::kRunning) turn.memory.ended[i] = status;
    if (status == stop_at) return;
  }
}

Status once_certain(const Turn& turn, std::size_t successes_needed) {
  std::size_t successes = 0;
  for (const auto& child : turn.memory.ended) successes += child.second == Status::kSuccess;
  const std::size_t unfinished = turn.node.children.size() - turn.memory.ended.size();
  if (successes >= successes_needed) return Status::kSuccess;
  return successes + unfinished < successes_needed ? Status::kFailure : Status::kRunning;
}

Status parallel(Turn& turn) {
  run_unfinished(turn);
  const std::size_t count = turn.node.children.size();
  const std::string_view rule = turn.arg("policy").as_string();
  if (rule == "requireAll") return once_certain(turn, count);
  if (rule == "requireOne") return once_certain(turn, 1);
  if (rule == "majority") return once_certain(turn, count / 2 + 1);
  return turn.memory.ended.size() == count ? Status::kSuccess : Status::kRunning;
}

Status race(Turn& turn) {
  run_unfinished(turn, Status::kSuccess);
  return once_certain(turn, 1);
}

// Also a Case, whose memory then tells the Switch whether its test passed.
Status if_else(Turn& turn) {
  if (turn.memory.index == 0) {
    const Status test = turn.child(0);
    if (test == Status::kRunning) return test;
    turn.memory.index = test == Status::kSuccess ? 1 : 2;
  }
  return turn.memory.index < turn.node.children.size() ? turn.child(turn.memory.index) : Status::kFailure;
}

Status switch_cases(Turn& turn) {
  for (std::size_t& i = turn.memory.index; i < turn.node.children.size(); ++i) {
    const Status status = turn.child(i);
    if (turn.node.children[i].memory.index != 2) return status;
  }
  return Status::kFailure;
}

Status watchdog(Turn& turn) {
  const Status test = turn.agent.run_once(turn.node.children[0]);
  if (test == Status::kRunning) throw Fault();
  if (test == Status::kSuccess) return turn.child(1);
  turn.agent.abort(turn.node.children[1]);
  turn.agent.run_once(turn.node.children[2]);
  return Status::kFailure;
}

}  // namespace

void add_composites(Kinds& kinds) {
  kinds["Sequence"] = {in_order<Status::kSuccess>};
  kinds["Selector"] = {in_order<Status::kFailure>};
  kinds["ReactiveSequence"] = {from_the_first_child<Status::kSuccess>};
  kinds["ReactiveSelector"] = {from_the_first_child<Status::kFailure>};
  kinds["RandomSequence"] = {in_drawn_order<Status::kSuccess>};
  kinds["RandomSelector"] = {in_drawn_order<Status::kFailure>};
  kinds["UtilitySelector"] = {utility_selector};
  kinds["Policy"] = {policy};
  kinds["Parallel"] = {parallel};
  kinds["Race"] = {race};
  kinds["IfElse"] = {if_else};
  kinds["Switch"] = {switch_cases};
  kinds["Case"] = {if_else};
  kinds["Watchdog"] = {watchdog};
}

}  // namespace brainyard::reference
