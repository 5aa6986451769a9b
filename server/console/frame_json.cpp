#include "server/console/frame_json.hpp"

#include "base/text/json_fields.hpp"
#include "server/worlds/agent_trace.hpp"

namespace brainyard::console {
namespace {

void mark_fields(JsonWriter& json, const NodeMark& mark) {
  constexpr std::string_view kStatuses[] = {"success", "failure", "running", "aborted"};
  json.field("node", mark.node);
  json.field("status", kStatuses[static_cast<std::size_t>(mark.status)]);
  if (!mark.values.empty()) json.field("values", Value::map(mark.values));
}

void command_fields(JsonWriter& json, const SentCommand& command) {
  if (command.action.empty()) return json.field("cancel", id_json(command.id));
  json.field("action", command.action);
  json.field("args", Value::map(command.args));
  if (command.id != 0) json.field("id", id_json(command.id));
}

void awaited_fields(JsonWriter& json, const AwaitedCommand& command) {
  json.field("action", command.action);
  json.field("args", command.args.is_null() ? Value::map({}) : command.args);
  json.field("id", id_json(command.id));
}

void event_fields(JsonWriter& json, const QueuedEvent& event) {
  json.field("name", event.name);
  json.field("data", event.data);
}

void error_fields(JsonWriter& json, const TickError& error) {
  json.field("code", name_of(error.code));
  json.field("message", error.message);
}

void condition_fields(JsonWriter& json, const Condition& condition) {
  const std::optional<bool>& holds = condition.reading.holds;
  json.field("node", condition.node);
  json.field("holds", holds ? Value::boolean(*holds) : Value());
  json.field("values", Value::map(condition.reading.values));
}

std::vector<std::string> changed_names(const Value& before, const Value& now) {
  std::vector<std::string> names;
  if (before.is_null() || before.bits() == now.bits()) return names;
  const Value changes = changed_variables(before, now);
  for (const MapEntry& entry : changes.as_map()) names.push_back(to_text(entry.key));
  return names;
}

void frame_fields(JsonWriter& json, const Frame& frame) {
  const AgentDetails& agent = frame.agent;
  json.field("agent", id_json(agent.id));
  json.field("tick", frame.tick);
  json.field("time", Value::number(seconds_from_micros(frame.time)));
  json.field("version", frame.version);
  json.field("tree", agent.tree);
  json.field("ran", frame.ran);
  json.field("asleep", agent.asleep);
  json.field("wakes_at",
             frame.wakes_at == kNever ? Value() : Value::number(seconds_from_micros(frame.wakes_at)));
  json.field("enabled", agent.enabled);
  json.field("paused", agent.paused);
  json.field("every", agent.every);
  json.field("group", text_or_null(agent.group));
  json.list("running", frame.running);
  json.list("nodes", frame.nodes, mark_fields);
  json.field("vars", agent.vars);
  json.list("changed", changed_names(frame.vars_before, agent.vars));
  json.list("commands", frame.commands, command_fields);
  json.list("awaiting", agent.awaiting, awaited_fields);
  json.list("events", frame.events, event_fields);
  json.list("errors", frame.errors, error_fields);
  json.list("log", frame.log);
}

}  // namespace

void write_frame(JsonWriter& json, std::string_view name, const Frame* frame) {
  if (!frame) return json.field(name, Value());
  json.field(name, [frame](JsonWriter& inner) { frame_fields(inner, *frame); });
}

void write_timeline(JsonWriter& json, const Frames& frames, const Present& now) {
  json.list("ticks", frames, [](JsonWriter& inner, const auto& frame) { frame_fields(inner, *frame); });
  if (!now.frame) return json.field("now", Value());
  json.field("now", [&now](JsonWriter& inner) {
    frame_fields(inner, *now.frame);
    inner.list("conditions", now.explanation.conditions, condition_fields);
    inner.list("wakes_on", now.explanation.wakes_on);
  });
}

}  // namespace brainyard::console
