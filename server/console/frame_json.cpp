#include "server/console/frame_json.hpp"

#include "base/text/json_fields.hpp"
#include "server/worlds/agent_trace.hpp"

namespace brainyard::console {
namespace {

Value seconds_or_null(std::optional<Micros> time) {
  return time ? Value::number(seconds_from_micros(*time)) : Value();
}

// `values`, and in `from` the places of those that are not the agent's own.
void reads_fields(JsonWriter& json, const Reads& reads) {
  std::vector<MapEntry> values, places;
  for (const Read& read : reads) {
    values.push_back({Value::string(read.name), read.value});
    if (read.from != ReadFrom::kOwn && read.from != ReadFrom::kEngine)
      places.push_back({values.back().key, Value::string(word_for(read.from))});
  }
  json.field("values", Value::map(std::move(values)));
  if (!places.empty()) json.field("from", Value::map(std::move(places)));
}

void candidate_fields(JsonWriter& json, const CandidateFate& fate) {
  json.field("item", fate.item);
  json.field("verdict", word_for(fate.verdict));
  json.field("score", fate.score);
  reads_fields(json, fate.values);
}

void mark_fields(JsonWriter& json, const NodeMark& mark) {
  json.field("node", mark.node);
  json.field("status", word_for(mark.status));
  if (!mark.values.empty()) reads_fields(json, mark.values);
  if (!mark.choice) return;
  json.list("candidates", mark.choice->listed, candidate_fields);
  json.field("candidate_count", mark.choice->candidates);
}

void earlier_mark_fields(JsonWriter& json, const NodeMark& mark) {
  mark_fields(json, mark);
  json.field("tick", mark.tick);
}

void outside_fields(JsonWriter& json, const OutsideRead& outside) {
  json.field("name", outside.read.name);
  json.field("from", word_for(outside.read.from));
  json.field("value", outside.read.value);
  if (outside.was) json.field("was", *outside.was);
}

void scope_fields(JsonWriter& json, const ScopeVariables& scope) {
  json.field("node", scope.node);
  json.field("vars", scope.vars);
}

void timer_fields(JsonWriter& json, const Timer& timer) {
  json.field("node", timer.node);
  json.field("state", word_for(timer.state));
  json.field("left", seconds_or_null(timer.left));
  if (!timer.per.is_null()) json.field("per", timer.per);
}

void threat_fields(JsonWriter& json, const ThreatTable& table) {
  const auto id_or_null = [](const Value& id) {
    return id.to_unsigned() ? id_json(*id.to_unsigned()) : Value();
  };
  json.field("variable", table.variable);
  json.field("threats", table.threats.is_map() ? table.threats : Value::map({}));
  json.field("victim", id_or_null(table.victim));
  json.field("taunter", id_or_null(table.taunter));
  json.field("taunt_left", seconds_or_null(table.taunt_left));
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

void error_fields(JsonWriter& json, const Fault& error) {
  json.field("code", name_of(error.code));
  json.field("message", error.message);
  if (error.node) json.field("node", *error.node);
}

void condition_fields(JsonWriter& json, const Condition& condition) {
  const std::optional<bool>& holds = condition.reading.holds;
  json.field("node", condition.node);
  json.field("holds", holds ? Value::boolean(*holds) : Value());
  reads_fields(json, condition.reading.values);
}

void change_fields(JsonWriter& json, const Value& before, const Value& now) {
  std::vector<std::string> names;
  std::vector<MapEntry> old_values;
  const Value changes =
      before.is_null() || before.bits() == now.bits() ? Value() : changed_variables(before, now);
  for (const MapEntry& entry : changes.as_map()) {
    names.push_back(to_text(entry.key));
    old_values.push_back({entry.key, before.field(entry.key)});
  }
  json.list("changed", names);
  json.field("was", Value::map(std::move(old_values)));
}

void frame_fields(JsonWriter& json, const Frame& frame) {
  const AgentDetails& agent = frame.agent;
  json.field("agent", id_json(agent.id));
  json.field("tick", frame.tick);
  json.field("time", Value::number(seconds_from_micros(frame.time)));
  json.field("version", frame.version);
  json.field("tree", agent.tree);
  json.field("previous", frame.previous ? Value::unsigned_integer(*frame.previous) : Value());
  json.field("spawned", frame.spawned);
  json.field("reloaded_from", frame.reloaded_from);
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
  json.list("earlier", frame.earlier, earlier_mark_fields);
  json.field("vars", agent.vars);
  change_fields(json, frame.vars_before, agent.vars);
  json.list("outside", frame.outside, outside_fields);
  json.list("scopes", frame.scopes, scope_fields);
  json.list("timers", frame.timers, timer_fields);
  json.list("threats", frame.threats, threat_fields);
  json.list("commands", frame.commands, command_fields);
  json.list("awaiting", agent.awaiting, awaited_fields);
  json.list("events", frame.events, event_fields);
  json.list("errors", frame.errors, error_fields);
  json.list("log", frame.log);
}

}  // namespace

void write_present(JsonWriter& json, std::string_view name, const Present& present) {
  if (!present.frame) return json.field(name, Value());
  json.field(name, [&present](JsonWriter& inner) {
    frame_fields(inner, *present.frame);
    inner.list("conditions", present.explanation.conditions, condition_fields);
    inner.list("wakes_on", present.explanation.wakes_on);
  });
}

void write_timeline(JsonWriter& json, const Frames& frames, const Present& now) {
  json.list("ticks", frames, [](JsonWriter& inner, const auto& frame) { frame_fields(inner, *frame); });
  write_present(json, "now", now);
}

}  // namespace brainyard::console
