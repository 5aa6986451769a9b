// Command, and the leaves that a game declares.
#include <algorithm>

#include "tests/sim/reference/kinds.hpp"

namespace brainyard::reference {
namespace {

Value with_inputs(const Turn& turn, Value args) {
  for (std::size_t slot = 0; slot < turn.node.input.size(); ++slot) {
    const Value given = turn.input(slot);
    if (!given.is_null()) args = args.with_field(Value::string(turn.node.input[slot]), given);
  }
  return args;
}

Value command_args(Turn& turn) {
  Value args = with_inputs(turn, turn.arg("params"));
  for (const MapEntry& entry : turn.arg("bind").as_map()) {
    const Value bound = turn.evaluate(entry.value);
    if (!bound.is_null()) args = args.with_field(entry.key, bound);
  }
  return args.is_null() ? Value::map({}) : args;
}

Status take_answer(Turn& turn) {
  const std::optional<Answer>& answer = turn.agent.awaited.at(turn.memory.command);
  if (!answer) return Status::kRunning;
  turn.outputs.assign(answer->values.as_list().begin(), answer->values.as_list().end());
  return succeed_if(answer->success);
}

Status command(Turn& turn) {
  Memory& memory = turn.memory;
  const std::string_view action = turn.arg("action").as_string();
  if (!turn.arg("await").is_true()) {
    turn.agent.send(action, command_args(turn));
    return Status::kSuccess;
  }
  if (!turn.fresh) {
    if (const Status status = take_answer(turn); status != Status::kRunning) return status;
    if (turn.now() >= memory.deadline) return Status::kFailure;
    if (!turn.arg("restartOnChange").is_true()) return Status::kRunning;
  }
  const Value args = command_args(turn);
  if (!turn.fresh && args == memory.value) return Status::kRunning;
  turn.agent.cancel(memory.command);
  if (!turn.arg("timeout").is_null()) memory.deadline = turn.now() + span(turn.number_arg("timeout", 0));
  memory.command = turn.agent.request(action, args);
  memory.value = args;
  return Status::kRunning;
}

bool is_reactive(const Node& node) {
  return node.name == "ReactiveSequence" || node.name == "ReactiveSelector";
}

// The reactive node for whose run a game's leaf keeps its result, if there is one.
const Node* keeper_of(const Node& leaf) {
  static constexpr std::string_view kPlain[] = {"Sequence",   "Selector", "Not",    "AlwaysSuccess",
                                                "AlwaysFail", "IfElse",   "Switch", "Case"};
  const Node* keeper = nullptr;
  for (const Node* above = leaf.parent; above; above = above->parent) {
    if (is_reactive(*above)) {
      keeper = above;
    } else if (std::count(std::begin(kPlain), std::end(kPlain), above->name) == 0) {
      break;
    }
  }
  return keeper;
}

template <bool kAwaited>
Status game_action(Turn& turn) {
  std::optional<Status>& kept = turn.node.lasting.result;
  if (kept) {
    turn.writes_outputs = false;
    return *kept;
  }
  if (keeper_of(turn.node)) kept = Status::kFailure;  // In case it faults.
  if (turn.fresh && kAwaited) {
    turn.memory.command = turn.agent.request(turn.node.name, with_inputs(turn, turn.node.args));
  } else if (turn.fresh) {
    turn.agent.send(turn.node.name, with_inputs(turn, turn.node.args));
  }
  const Status status = kAwaited ? take_answer(turn) : Status::kSuccess;
  if (kept) kept = status == Status::kRunning ? std::nullopt : std::optional(status);
  return status;
}

}  // namespace

void forget_kept_results(Node& reactive) {
  for (Node* node : reactive.subtree()) {
    if (node->children.empty() && keeper_of(*node) == &reactive) node->lasting.result.reset();
  }
}

void add_commands(Kinds& kinds) {
  kinds["Command"] = {command};
  // As declared in the simulated project's node definitions.
  kinds["Travel"] = {game_action<true>};
  kinds["Shout"] = {game_action<false>};
  kinds["Armed"] = {
      [](Turn& turn) { return succeed_if(turn.agent.read(turn.node, turn.node.name).is_true()); }};
}

}  // namespace brainyard::reference
