#include "server/worlds/agent_trace.hpp"

#include "base/text/json_fields.hpp"
#include "core/debug/explanation_text.hpp"
#include "core/debug/watch.hpp"

namespace brainyard {
namespace {

// A trace of an agent with a large and busy blackboard ends early.
constexpr std::uint64_t kTraceBytes = 16 << 20;

std::vector<Value> traced_steps(const TickReport& report) {
  std::vector<Value> steps;
  steps.reserve(report.trace.size());
  for (const NodeVisit& visit : report.trace) {
    steps.push_back(json_object({{"tree", visit.tree},
                                 {"id", visit.id},
                                 {"name", visit.name},
                                 {"signal", visit.signal},
                                 {"result", visit.result}}));
  }
  return steps;
}

std::vector<Value> traced_commands(const TickOutput& output, AgentId agent) {
  std::vector<Value> commands;
  for (const CommandBatch& batch : output.batches) {
    for (const Command& command : batch.commands) {
      if (command.agent == agent) commands.push_back(traced_command(output, batch, command));
    }
  }
  return commands;
}

std::vector<Value> traced_errors(const TickReport& report, AgentId agent) {
  std::vector<Value> errors;
  for (const TickError& error : report.errors) {
    if (error.agent == agent)
      errors.push_back(json_object({{"code", name_of(error.code)}, {"message", error.message}}));
  }
  return errors;
}

}  // namespace

Value traced_command(const TickOutput& output, const CommandBatch& batch, const Command& command) {
  const CommandId id = batch.id_of(command);
  if (command.action == kCancel) return json_object({{"cancel", id}});
  const Value plain = json_object(
      {{"action", output.text_of(batch, command.action)}, {"args", output.argument_map(batch, command)}});
  return id == 0 ? plain : plain.with_field(Value::string("id"), Value::unsigned_integer(id));
}

Value changed_variables(const Value& before, const Value& now) {
  std::vector<MapEntry> changes;
  for (const MapEntry& entry : now.as_map()) {
    if (before.field(entry.key) != entry.value) changes.push_back(entry);
  }
  for (const MapEntry& entry : before.as_map()) {
    if (now.field(entry.key).is_null()) changes.push_back({entry.key, Value()});
  }
  return Value::map(std::move(changes));
}

std::vector<std::string> AgentTrace::explain(const World& world) const {
  if (const auto frame = watch_->frame_of(world.tick_number()))
    return debug::explain_tick(watch_->path().plan(), *frame);
  // A sleeper's place is given once.
  return last_vars_.is_null() ? debug::explain_agent(world.state(), agent_) : debug::Lines();
}

bool AgentTrace::record(const World& world, const TickOutput& output) {
  const std::optional<AgentDetails> details = world.inspect(agent_);
  if (!details) return false;
  Value tick = json_object({{"tick", output.tick},
                            {"time", seconds_from_micros(output.time)},
                            {"version", output.version},
                            {"explanation", explain(world)},
                            {"changed", changed_variables(last_vars_, details->vars)},
                            {"steps", traced_steps(output.report)},
                            {"commands", traced_commands(output, agent_)},
                            {"errors", traced_errors(output.report, agent_)},
                            {"running", details->running}});
  last_vars_ = details->vars;
  bytes_ += tick.bytes();
  const std::lock_guard lock(mutex_);
  ticks_.push_back(std::move(tick));
  return !ended_ && ticks_.size() < most_ticks_ && bytes_ < kTraceBytes;
}

void AgentTrace::end() {
  const std::lock_guard lock(mutex_);
  ended_ = true;
  changed_.notify_all();
}

bool AgentTrace::wait(Duration longest) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, longest, [this] { return ended_; });
}

std::vector<Value> AgentTrace::ticks() {
  const std::lock_guard lock(mutex_);
  return ticks_;
}

}  // namespace brainyard
