// Leaves that only let time pass.
#include "tests/sim/reference/kinds.hpp"

namespace brainyard::reference {
namespace {

Status running_until(bool over) { return over ? Status::kSuccess : Status::kRunning; }

Status wait_seconds(Turn& turn) {
  if (!turn.fresh) return running_until(turn.now() >= turn.memory.deadline);
  double seconds = turn.number_arg(0, "time", 0);
  const double spread = turn.number_arg("random", 0);
  if (spread != 0) seconds += (turn.agent.random() - 0.5) * spread;
  turn.memory.deadline = turn.now() + span(seconds);
  return Status::kRunning;
}

Status wait_milliseconds(Turn& turn) {
  if (turn.fresh) turn.memory.deadline = turn.now() + span(turn.number_arg("milliseconds", 0) / 1000);
  return running_until(turn.now() > turn.memory.deadline);
}

Status wait_for_count(Turn& turn) {
  if (turn.fresh) turn.memory.limit = turn.number_arg("tick", 1);
  return running_until(!turn.fresh && ++turn.memory.count >= turn.memory.limit);
}

}  // namespace

void add_waits(Kinds& kinds) {
  kinds["Wait"] = {wait_seconds};
  kinds["WaitMilliseconds"] = {wait_milliseconds};
  kinds["WaitForCount"] = {wait_for_count};
  kinds["Runner"] = {[](Turn&) { return Status::kRunning; }};
}

}  // namespace brainyard::reference
