#include "tests/sim/responder.hpp"

namespace brainyard::sim {

Value Responder::complete(const ScriptedTick& tick) {
  if (!tick.answers) return tick.changes;
  std::vector<Value> results;
  std::erase_if(unanswered_, [&](const Unanswered& command) {
    // Dice of its own for each answer, so that shrinking a scenario changes few of the others.
    Dice dice(scramble(scramble(seed_ + command.agent) + command.id) + tick.changes.field("time").bits());
    if (!dice.percent(50)) return false;
    std::vector<Value> values(dice.below(3));
    for (Value& value : values) value = Value::unsigned_integer(dice.below(10));
    results.push_back(
        Value::map({{Value::string("agent"), Value::unsigned_integer(command.agent)},
                    {Value::string("id"), Value::unsigned_integer(command.id)},
                    {Value::string("status"), Value::string(dice.pick("success;success;failure"))},
                    {Value::string("values"), Value::list(std::move(values))}}));
    return dice.percent(90);
  });
  if (results.empty()) return tick.changes;
  return tick.changes.with_field(Value::string("results"), Value::list(std::move(results)));
}

void Responder::observe(const TickOutput& output) {
  for (const CommandBatch& batch : output.batches) {
    for (const Command& command : batch.commands) {
      const CommandId id = batch.id_of(command);
      if (id != 0 && command.action != kCancel) unanswered_.push_back({command.agent, id});
    }
  }
}

}  // namespace brainyard::sim
