#include "core/value/json_writer.hpp"
#include "tests/requests/write_request.hpp"

namespace brainyard::test {
namespace {

struct JsonChanges {
  void write() {
    if (!changes.despawn.empty()) json.list("despawn", changes.despawn);
    items("spawn", changes.spawn);
    items("control", changes.control);
    vars("shared", changes.shared);
    if (!changes.forget.empty()) json.list("forget", changes.forget);
    items("entities", changes.entities, "ids");
    items("set", changes.set);
    items("columns", changes.columns, "agents");
    items("results", changes.results);
    items("events", changes.events);
  }

  void items(std::string_view name, const auto& list, auto... more) {
    if (!list.empty())
      json.list(name, list, [&](JsonWriter&, const auto& item) { this->fields(item, more...); });
  }

  void vars(std::string_view name, AssignmentRange range) {
    if (range.count == 0) return;
    json.field(name, [&](JsonWriter&) {
      for (const Assignment& var : changes.vars(range)) json.field(changes.names[var.key], var.value);
    });
  }

  void named(std::string_view field, std::optional<InputName> name) {
    if (name) json.field(field, changes.names[*name]);
  }

  void fields(const ColumnBlock& block, std::string_view ids) {
    json.list(ids, block.ids);
    json.field("vars", [&](JsonWriter&) {
      for (const Column& column : block.columns) json.list(changes.names[column.key], column.values);
    });
  }

  void fields(const Spawn& spawn) {
    json.field("agent", spawn.agent);
    spawn.brain.is_null() ? named("tree", spawn.tree) : json.field("brain", spawn.brain);
    vars("vars", spawn.vars);
    named("group", spawn.group);
    if (spawn.every) json.field("every", *spawn.every);
  }

  void fields(const Control& control) {
    json.field("agent", control.agent);
    if (control.enabled) json.field("enabled", *control.enabled);
    named("tree", control.tree);
    if (control.reset) json.field("reset", true);
    named("group", control.group);
    if (control.paused) json.field("paused", *control.paused);
    if (control.every) json.field("every", *control.every);
  }

  void fields(const AgentVars& item) {
    json.field("agent", item.agent);
    vars("vars", item.vars);
  }

  void fields(const CommandResult& result) {
    json.field("agent", result.agent);
    json.field("id", result.id);
    json.field("status", std::string_view(result.success ? "success" : "failure"));
    if (!result.values.is_null()) json.field("values", result.values);
  }

  void fields(const EventInput& event) {
    named("name", event.name);
    if (event.to == EventInput::To::kAgent) json.field("agent", event.agent);
    if (event.to == EventInput::To::kGroup) named("group", event.group);
    if (!event.data.is_null()) json.field("data", event.data);
  }

  JsonWriter& json;
  const TickInput& changes;
};

// Fields that belong to another op hold their defaults, so most need no look at the op.
void write_json_fields(JsonWriter& json, const Request& request) {
  json.field("op", name_of(request.op));
  if (!request.world.empty()) json.field("world", request.world);
  if (!request.ref.is_null()) json.field("ref", request.ref);
  if (request.op == Op::kHello) json.field("v", request.v);
  if (!request.token.empty()) json.field("token", request.token);
  if (request.seed != 0) json.field("seed", request.seed);
  if (request.hz) json.field("hz", Value::number(*request.hz));
  if (request.fresh) json.field("fresh", true);
  if (request.epoch) json.field("epoch", *request.epoch);
  if (request.min_tick != 0) json.field("min_tick", request.min_tick);
  if (request.op == Op::kTick) json.field("tick", request.tick);
  if (request.op == Op::kTick) json.field("time", Value::number(seconds_from_micros(request.changes.time)));
  if (!request.version.empty()) json.field("version", request.version);
  if (request.seq) json.field("seq", *request.seq);
  if (request.ack) json.field("ack", *request.ack);
  if (request.op == Op::kTick || request.op == Op::kUpdate) JsonChanges{json, request.changes}.write();
  if (request.op == Op::kInspect) json.field("agent", request.agent);
  if (request.op == Op::kExport) json.list("agents", request.agents);
}

}  // namespace

std::string json_request(const Request& request) {
  return JsonWriter::text_of([&](JsonWriter& json) { write_json_fields(json, request); }) + '\n';
}

}  // namespace brainyard::test
