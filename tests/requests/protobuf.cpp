#include <algorithm>
#include <functional>

#include "tests/requests/protobuf_columns.hpp"

namespace brainyard::test {
namespace {

bool share_a_block(const CommandResult& a, const CommandResult& b) {
  return a.values.as_list().size() == b.values.as_list().size();
}

// Whether its data can be a row of `fields`.
bool has_fields(const EventInput& event) {
  const auto is_field = [](const MapEntry& entry) { return entry.key.is_string() && !entry.value.is_null(); };
  return !event.data.as_map().empty() && std::ranges::all_of(event.data.as_map(), is_field);
}

bool share_a_block(const EventInput& a, const EventInput& b) {
  return a.to == EventInput::To::kAgent && b.to == a.to && a.name == b.name && has_fields(a) == has_fields(b);
}

class ProtobufChanges {
 public:
  ProtobufChanges(const TickInput& changes, ProtobufForm form, std::string& out)
      : changes_(changes), names_(changes.names), form_(form), out_(out) {}

  void write() {
    using enum protobuf::ChangesField;
    for (const std::string& name : changes_.names.names()) protobuf::put_text(out_, kNames, name);
    put_varints(out_, kDespawn, changes_.despawn);
    put_each(kSpawn, changes_.spawn);
    put_each(kControl, changes_.control);
    put_each(kShared, changes_.vars(changes_.shared));
    put_varints(out_, kForget, changes_.forget);
    put_each(kEntities, changes_.entities);
    put_each(kSet, changes_.set);
    put_each(kColumns, changes_.columns);
    put_in_blocks(kResults, kResultBlocks, changes_.results);
    put_in_blocks(kEvents, kEventBlocks, changes_.events);
    for (InputName name = changes_.names.size(); name < names_.size(); ++name)
      protobuf::put_text(out_, kNames, names_[name]);
  }

 private:
  template <class Items>
  void put_each(protobuf::Tag tag, const Items& items) {
    for (const auto& item : items) protobuf::put_nested(out_, tag, [&] { append(item); });
  }

  template <class Item>
  void put_in_blocks(protobuf::Tag single, protobuf::Tag block, const std::vector<Item>& items) {
    if (form_ != ProtobufForm::kBulk) return put_each(single, items);
    for (auto first = items.begin(); first != items.end();) {
      const auto end =
          std::find_if(first, items.end(), [&](const Item& item) { return !share_a_block(*first, item); });
      if (end == first) {
        put_each(single, std::span(first++, 1));
      } else {
        protobuf::put_nested(out_, block, [&] { append_block(std::span(first, end)); });
        first = end;
      }
    }
  }

  template <class Item, class Read>
  static auto column_of(std::span<const Item> items, Read read) {
    std::vector<std::decay_t<std::invoke_result_t<Read, const Item&>>> column;
    column.reserve(items.size());
    for (const Item& item : items) column.push_back(std::invoke(read, item));
    return column;
  }

  void append_block(std::span<const CommandResult> results) {
    using enum protobuf::ResultBlockField;
    put_fixed(out_, kAgents, column_of(results, &CommandResult::agent));
    put_varints(out_, kIds, column_of(results, &CommandResult::id));
    put_varints(out_, kSuccesses,
                column_of(results, [](const auto& result) -> std::uint64_t { return result.success; }));
    for (std::size_t at = 0; at < results[0].values.as_list().size(); ++at)
      put_column(out_, kValues, 0,
                 column_of(results, [at](const auto& result) { return result.values.as_list()[at]; }), form_);
  }

  void append_block(std::span<const EventInput> events) {
    using enum protobuf::EventBlockField;
    protobuf::put_nonzero(out_, kName, events[0].name);
    put_fixed(out_, kAgents, column_of(events, &EventInput::agent));
    if (!has_fields(events[0]))
      return put_column(out_, kData, 0, column_of(events, &EventInput::data), form_);
    NameTable keys;
    for (const EventInput& event : events) {
      for (const MapEntry& entry : event.data.as_map()) keys.intern(entry.key.as_string());
    }
    for (const std::string& key : keys.names()) {
      put_column(out_, kFields, names_.intern(key),
                 column_of(events, [&key](const auto& event) { return event.data.field(key); }), form_);
    }
  }

  template <class Number>
  void put_optional(protobuf::Tag tag, std::optional<Number> number) {
    if (number) protobuf::put_uint64(out_, tag, *number);
  }

  void append(const Assignment& var) {
    protobuf::put_nonzero(out_, protobuf::VarField::kKey, var.key);
    if (!var.value.is_null()) protobuf::put_value(out_, protobuf::VarField::kValue, var.value);
  }

  void append(const Spawn& spawn) {
    using enum protobuf::SpawnField;
    protobuf::put_nonzero(out_, kAgent, spawn.agent);
    spawn.brain.is_null() ? protobuf::put_uint64(out_, kTree, spawn.tree)
                          : protobuf::put_text(out_, kBrain, spawn.brain.as_string());
    put_each(kVars, changes_.vars(spawn.vars));
    put_optional(kGroup, spawn.group);
    put_optional(kEvery, spawn.every);
  }

  void append(const Control& control) {
    using enum protobuf::ControlField;
    protobuf::put_nonzero(out_, kAgent, control.agent);
    put_optional(kEnabled, control.enabled);
    put_optional(kTree, control.tree);
    protobuf::put_nonzero(out_, kReset, control.reset);
    put_optional(kGroup, control.group);
    put_optional(kPaused, control.paused);
    put_optional(kEvery, control.every);
  }

  void append(const AgentVars& item) {
    protobuf::put_nonzero(out_, protobuf::AgentVarsField::kAgent, item.agent);
    put_each(protobuf::AgentVarsField::kVars, changes_.vars(item.vars));
  }

  void append(const ColumnBlock& block) {
    using enum protobuf::BlockField;
    form_ == ProtobufForm::kBulk ? put_fixed(out_, kFixedIds, block.ids) : put_varints(out_, kIds, block.ids);
    for (const Column& column : block.columns) put_column(out_, kVars, column.key, column.values, form_);
  }

  void append(const CommandResult& result) {
    using enum protobuf::ResultField;
    protobuf::put_nonzero(out_, kAgent, result.agent);
    protobuf::put_nonzero(out_, kId, result.id);
    protobuf::put_nonzero(out_, kSuccess, result.success);
    for (const Value& value : result.values.as_list()) protobuf::put_value(out_, kValues, value);
  }

  void append(const EventInput& event) {
    using enum protobuf::EventField;
    if (event.to == EventInput::To::kAgent) protobuf::put_uint64(out_, kAgent, event.agent);
    if (event.to == EventInput::To::kGroup) protobuf::put_uint64(out_, kGroup, event.group);
    protobuf::put_nonzero(out_, kName, event.name);
    if (!event.data.is_null()) protobuf::put_value(out_, kData, event.data);
  }

  const TickInput& changes_;
  NameTable names_;  // The changes' own, and then the keys of events' fields.
  ProtobufForm form_;
  std::string& out_;
};

void append_op_fields(const Request& request, ProtobufForm form, std::string& out) {
  using namespace protobuf;
  const auto write_changes = [&] { ProtobufChanges(request.changes, form, out).write(); };
  if (request.op == Op::kHello) {
    put_uint64(out, HelloField::kV, request.v);
    put_nonempty(out, HelloField::kToken, request.token);
  } else if (request.op == Op::kOpen) {
    put_nonzero(out, OpenField::kSeed, request.seed);
    if (request.hz) put_double(out, OpenField::kHz, *request.hz);
    put_nonzero(out, OpenField::kFresh, request.fresh);
    if (request.epoch) put_uint64(out, OpenField::kEpoch, *request.epoch);
    put_nonzero(out, OpenField::kMinTick, request.min_tick);
  } else if (request.op == Op::kTick) {
    put_nonzero(out, TickField::kTick, request.tick);
    if (request.changes.time != 0)
      put_double(out, TickField::kTime, seconds_from_micros(request.changes.time));
    if (request.ack) put_uint64(out, TickField::kAck, *request.ack);
    put_nonempty(out, TickField::kVersion, request.version);
    put_nested(out, TickField::kChanges, write_changes);
    put_nonzero(out, TickField::kTables, request.tables);
  } else if (request.op == Op::kUpdate) {
    if (request.seq) put_uint64(out, UpdateField::kSeq, *request.seq);
    if (request.ack) put_uint64(out, UpdateField::kAck, *request.ack);
    put_nested(out, UpdateField::kChanges, write_changes);
    put_nonzero(out, UpdateField::kTables, request.tables);
  } else {
    put_nonzero(out, InspectField::kAgent, request.agent);
    put_varints(out, ExportField::kAgents, request.agents);
  }
}

}  // namespace

std::string protobuf_request(const Request& request, ProtobufForm form) {
  std::string out;
  const std::size_t frame = protobuf::begin_frame(out, request.ref, request.world);
  // The ops are numbered in the order of Op.
  const int op = static_cast<int>(protobuf::RequestField::kHello) + static_cast<int>(request.op);
  protobuf::put_nested(out, op, [&] { append_op_fields(request, form, out); });
  protobuf::end_frame(out, frame);
  return out;
}

}  // namespace brainyard::test
