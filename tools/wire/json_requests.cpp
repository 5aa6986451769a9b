#include "proto/json/writer.hpp"
#include "tools/wire/encodings.hpp"

namespace brainyard::client {
namespace {

class JsonChanges {
 public:
  JsonChanges(const TickInput& changes, std::string& out) : changes_(changes), out_(out) {}

  void write() {
    put_list("despawn", changes_.despawn);
    put_list("spawn", changes_.spawn);
    put_list("control", changes_.control);
    put_vars("shared", changes_.shared);
    put_list("forget", changes_.forget);
    put_blocks("entities", "ids", changes_.entities);
    put_list("set", changes_.set);
    put_blocks("columns", "agents", changes_.columns);
    put_list("results", changes_.results);
    put_list("events", changes_.events);
  }

 private:
  template <class Item>
  void put_list(std::string_view name, const std::vector<Item>& items) {
    if (items.empty()) return;
    json::put_name(out_, name);
    append_list(items);
  }

  template <class Item>
  void append_list(const std::vector<Item>& items) {
    json::append_joined(out_, "[]", items, [this](const Item& item) { append(item); });
  }

  void append_key(InputName key) {
    append_json_string(out_, changes_.names[key]);
    out_ += ':';
  }

  void put_vars(std::string_view name, AssignmentRange range) {
    if (range.count == 0) return;
    json::put_name(out_, name);
    json::append_joined(out_, "{}", changes_.vars(range), [this](const Assignment& var) {
      append_key(var.key);
      append(var.value);
    });
  }

  void put_blocks(std::string_view name, std::string_view ids_name, const std::vector<ColumnBlock>& blocks) {
    if (blocks.empty()) return;
    json::put_name(out_, name);
    json::append_joined(out_, "[]", blocks, [&](const ColumnBlock& block) {
      out_.append("{\"").append(ids_name).append("\":");
      append_list(block.ids);
      json::put_name(out_, "vars");
      json::append_joined(out_, "{}", block.columns, [this](const Column& column) {
        append_key(column.key);
        append_list(column.values);
      });
      out_ += '}';
    });
  }

  void put_named(std::string_view field, std::optional<InputName> name) {
    if (name) json::put_text(out_, field, changes_.names[*name]);
  }

  void begin_item(AgentId agent) {
    out_ += "{\"agent\":";
    append(agent);
  }

  void append(std::uint64_t id) { json::append_unsigned(out_, id); }

  void append(const Value& value) { append_json(out_, value); }

  void append(const Spawn& spawn) {
    begin_item(spawn.agent);
    spawn.brain.is_null() ? put_named("tree", spawn.tree) : json::put_value(out_, "brain", spawn.brain);
    put_vars("vars", spawn.vars);
    put_named("group", spawn.group);
    if (spawn.every) json::put_unsigned(out_, "every", *spawn.every);
    out_ += '}';
  }

  void append(const Control& control) {
    begin_item(control.agent);
    if (control.enabled) json::put_bool(out_, "enabled", *control.enabled);
    put_named("tree", control.tree);
    if (control.reset) json::put_bool(out_, "reset", true);
    put_named("group", control.group);
    if (control.paused) json::put_bool(out_, "paused", *control.paused);
    if (control.every) json::put_unsigned(out_, "every", *control.every);
    out_ += '}';
  }

  void append(const AgentVars& item) {
    begin_item(item.agent);
    put_vars("vars", item.vars);
    out_ += '}';
  }

  void append(const CommandResult& result) {
    begin_item(result.agent);
    json::put_unsigned(out_, "id", result.id);
    json::put_text(out_, "status", result.success ? "success" : "failure");
    if (!result.values.is_null()) json::put_value(out_, "values", result.values);
    out_ += '}';
  }

  void append(const EventInput& event) {
    out_ += "{\"name\":";
    append_json_string(out_, changes_.names[event.name]);
    if (event.to == EventInput::To::kAgent) json::put_unsigned(out_, "agent", event.agent);
    if (event.to == EventInput::To::kGroup) put_named("group", event.group);
    if (!event.data.is_null()) json::put_value(out_, "data", event.data);
    out_ += '}';
  }

  const TickInput& changes_;
  std::string& out_;
};

}  // namespace

void encode_json_request(const Request& request, std::string& out) {
  using namespace json;
  begin_message(out, name_of(request.op), request.world, request.ref);
  switch (request.op) {
    case Op::kHello:
      put_unsigned(out, "v", request.v);
      if (!request.token.empty()) put_text(out, "token", request.token);
      break;
    case Op::kOpen:
      if (request.seed != 0) put_unsigned(out, "seed", request.seed);
      if (request.hz) put_value(out, "hz", Value::number(*request.hz));
      if (request.fresh) put_bool(out, "fresh", true);
      if (request.epoch) put_unsigned(out, "epoch", *request.epoch);
      if (request.min_tick != 0) put_unsigned(out, "min_tick", request.min_tick);
      break;
    case Op::kTick:
      put_unsigned(out, "tick", request.tick);
      put_value(out, "time", Value::number(seconds_from_micros(request.changes.time)));
      if (!request.version.empty()) put_text(out, "version", request.version);
      [[fallthrough]];
    case Op::kUpdate:
      if (request.seq) put_unsigned(out, "seq", *request.seq);
      if (request.ack) put_unsigned(out, "ack", *request.ack);
      JsonChanges(request.changes, out).write();
      break;
    case Op::kInspect:
      put_unsigned(out, "agent", request.agent);
      break;
    case Op::kExport:
      put_name(out, "agents");
      append_joined(out, "[]", request.agents, [&out](AgentId agent) { append_unsigned(out, agent); });
      break;
    case Op::kList:
    case Op::kClose:
    case Op::kPing:
      break;
  }
  out += "}\n";
}

}  // namespace brainyard::client
