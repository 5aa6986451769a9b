#include <algorithm>
#include <cstring>

#include "proto/protobuf/writer.hpp"
#include "tests/requests/write_request.hpp"

namespace brainyard::test {
namespace {

void put_packed_ids(std::string& out, protobuf::Tag tag, const std::vector<std::uint64_t>& ids) {
  if (ids.empty()) return;
  protobuf::put_nested(out, tag, [&] {
    for (const std::uint64_t id : ids) protozero::add_varint_to_buffer(&out, id);
  });
}

template <class Number>
void put_packed_numbers(std::string& out, protobuf::Tag tag, const std::vector<Value>& values) {
  protobuf::put_nested(out, tag, [&] {
    const std::size_t start = out.size();
    out.resize(start + values.size() * sizeof(Number));
    char* at = out.data() + start;
    for (const Value& value : values) {
      const auto number = static_cast<Number>(value.as_number());
      std::memcpy(at, &number, sizeof number);
      at += sizeof number;
    }
  });
}

class ProtobufChanges {
 public:
  ProtobufChanges(const TickInput& changes, std::string& out) : changes_(changes), out_(out) {}

  void write() {
    using enum protobuf::ChangesField;
    for (const std::string& name : changes_.names.names()) protobuf::put_text(out_, kNames, name);
    put_packed_ids(out_, kDespawn, changes_.despawn);
    put_each(kSpawn, changes_.spawn);
    put_each(kControl, changes_.control);
    put_each(kShared, changes_.vars(changes_.shared));
    put_packed_ids(out_, kForget, changes_.forget);
    put_each(kEntities, changes_.entities);
    put_each(kSet, changes_.set);
    put_each(kColumns, changes_.columns);
    put_each(kResults, changes_.results);
    put_each(kEvents, changes_.events);
  }

 private:
  template <class Items>
  void put_each(protobuf::Tag tag, const Items& items) {
    for (const auto& item : items) protobuf::put_nested(out_, tag, [&] { append(item); });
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
    put_packed_ids(out_, protobuf::BlockField::kIds, block.ids);
    put_each(protobuf::BlockField::kVars, block.columns);
  }

  // In the smallest fixed width that loses nothing.
  void append(const Column& column) {
    using enum protobuf::ColumnField;
    const std::vector<Value>& values = column.values;
    const auto is_number = [](const Value& value) { return value.is_number(); };
    const auto is_float = [](const Value& value) {
      return static_cast<float>(value.as_number()) == value.as_number();
    };
    protobuf::put_nonzero(out_, kKey, column.key);
    if (values.empty()) return;
    if (std::all_of(values.begin(), values.end(), is_float))
      return put_packed_numbers<float>(out_, kFloats, values);
    if (std::all_of(values.begin(), values.end(), is_number))
      return put_packed_numbers<double>(out_, kNumbers, values);
    for (const Value& value : values) protobuf::put_value(out_, kValues, value);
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
  std::string& out_;
};

void append_op_fields(const Request& request, std::string& out) {
  using namespace protobuf;
  const auto write_changes = [&] { ProtobufChanges(request.changes, out).write(); };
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
  } else if (request.op == Op::kUpdate) {
    if (request.seq) put_uint64(out, UpdateField::kSeq, *request.seq);
    if (request.ack) put_uint64(out, UpdateField::kAck, *request.ack);
    put_nested(out, UpdateField::kChanges, write_changes);
  } else {
    put_nonzero(out, InspectField::kAgent, request.agent);
    put_packed_ids(out, ExportField::kAgents, request.agents);
  }
}

}  // namespace

std::string protobuf_request(const Request& request) {
  std::string out;
  const std::size_t frame = protobuf::begin_frame(out, request.ref, request.world);
  // The ops are numbered in the order of Op.
  const int op = static_cast<int>(protobuf::RequestField::kHello) + static_cast<int>(request.op);
  protobuf::put_nested(out, op, [&] { append_op_fields(request, out); });
  protobuf::end_frame(out, frame);
  return out;
}

}  // namespace brainyard::test
