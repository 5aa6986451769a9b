// Nodes that run their child again and again.
#include <limits>

#include "tests/sim/reference/kinds.hpp"

namespace brainyard::reference {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

bool in_mid_turn(const Turn& turn) { return turn.node.children[0].running; }

// Starting the child costs a step; resuming it does not.
Status loop_turn(Turn& turn) {
  if (!in_mid_turn(turn)) turn.agent.take_step();
  return turn.child();
}

// The input is read anew each time; the argument was worked out on entry.
double turns_allowed(Turn& turn, std::string_view key) {
  if (turn.fresh) turn.memory.limit = turn.number_arg(key, kEndless);
  const Value given = turn.input(0);
  return given.is_null() ? turn.memory.limit : turn.number(given);
}

Status repeat(Turn& turn) {
  if (turn.fresh && turns_allowed(turn, "count") <= 0) return Status::kSuccess;
  do {
    const Status status = loop_turn(turn);
    if (status != Status::kSuccess) return status;
  } while (++turn.memory.count < turns_allowed(turn, "count"));
  return Status::kSuccess;
}

// One try a tick, but a try that had been running is followed by the next at once.
template <Status kWanted>
Status retry(Turn& turn) {
  if (in_mid_turn(turn)) {
    const Status status = turn.child();
    if (status == Status::kRunning) return status;
    if (status == kWanted) return Status::kSuccess;
  }
  const double allowed = turns_allowed(turn, turn.arg("maxLoop").is_null() ? "count" : "maxLoop");
  if (!turn.fresh && turn.memory.count >= allowed) return Status::kFailure;
  ++turn.memory.count;
  return loop_turn(turn) == kWanted ? Status::kSuccess : Status::kRunning;
}

Status always_running(Turn& turn) {
  if (in_mid_turn(turn) && turn.child() == Status::kRunning) return Status::kRunning;
  loop_turn(turn);
  return Status::kRunning;
}

Status repeat_for(Turn& turn) {
  if (turn.fresh) turn.memory.deadline = turn.now() + span(turn.number_arg("time", 0));
  if (!turn.fresh && turn.now() >= turn.memory.deadline) return Status::kSuccess;
  turn.child();
  return Status::kRunning;
}

// The classic loops. Repeater stops at nothing but a running child.
template <Status kStopAt>
Status classic_loop(Turn& turn) {
  Memory& memory = turn.memory;
  if (turn.fresh) memory.limit = turn.number_arg("maxLoop", -1);
  while (true) {
    const Status status = loop_turn(turn);
    if (status == Status::kRunning || status == kStopAt) return status;
    if (++memory.count >= memory.limit && memory.limit > 0) return status;
  }
}

// Both list loops finish the turn in hand, then read their list, which serves for the rest of the tick.
Status for_each_item(Turn& turn) {
  if (!turn.fresh) {
    const Status status = turn.child();
    if (status != Status::kSuccess) return status;
  }
  const Value list = turn.input(0);
  if (!list.is_list()) return Status::kFailure;
  for (std::size_t& next = turn.memory.index; next < list.as_list().size();) {
    turn.agent.take_step();
    turn.expose(0, list.as_list()[next]);
    turn.expose(1, Value::unsigned_integer(next++));
    const Status status = turn.child();
    if (status != Status::kSuccess) return status;
  }
  return Status::kSuccess;
}

Status filter(Turn& turn) {
  Memory& memory = turn.memory;
  const auto judged = [&] {
    const Status status = turn.child();
    if (status == Status::kSuccess) memory.values.push_back(memory.value);
    return status != Status::kRunning;
  };
  if (!turn.fresh && !judged()) return Status::kRunning;
  const Value list = turn.input(0);
  if (list.as_list().empty()) return Status::kFailure;
  while (memory.index < list.as_list().size()) {
    turn.agent.take_step();
    memory.value = list.as_list()[memory.index++];
    turn.expose(0, memory.value);
    if (!judged()) return Status::kRunning;
  }
  turn.outputs = {Value(), Value::list(memory.values)};
  return Status::kSuccess;
}

}  // namespace

void add_loops(Kinds& kinds) {
  kinds["Repeat"] = {repeat};
  kinds["RepeatUntilSuccess"] = {retry<Status::kSuccess>};
  kinds["RepeatUntilFailure"] = {retry<Status::kFailure>};
  kinds["AlwaysRunning"] = {always_running};
  kinds["RepeatFor"] = {repeat_for};
  kinds["Repeater"] = {classic_loop<Status::kRunning>};
  kinds["LoopUntilSuccess"] = {classic_loop<Status::kSuccess>};
  kinds["LoopUntilFailure"] = {classic_loop<Status::kFailure>};
  kinds["ForEach"] = {for_each_item};
  kinds["Filter"] = {filter};
}

}  // namespace brainyard::reference
