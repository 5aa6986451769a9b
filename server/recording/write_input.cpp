#include <algorithm>

#include "server/recording/input_bytes.hpp"

namespace brainyard {
namespace {

template <class Number>
std::string_view bytes_of_numbers(const Number* numbers, std::size_t count) {
  return {reinterpret_cast<const char*>(numbers), count * sizeof(Number)};
}

// 0 for nothing, and else one more than the number.
template <class Number>
void write_optional(ByteWriter& out, const std::optional<Number>& number) {
  out.number(number ? std::uint64_t{*number} + 1 : 0);
}

void write_ids(ByteWriter& out, const std::vector<std::uint64_t>& ids) {
  out.number(ids.size());
  std::uint64_t expected = 0;
  for (std::size_t first = 0; first < ids.size();) {
    const std::size_t most = std::min(ids.size() - first, kLongestIdRun);
    const std::uint64_t start = ids[first];
    std::size_t length = 1;
    while (length < most && ids[first + length] == start + length) ++length;
    out.signed_number(static_cast<std::int64_t>(start - expected));
    out.number(length - 1);
    expected = start + length;
    first += length;
  }
}

void write_vars(ByteWriter& out, const TickInput& input, AssignmentRange range) {
  out.number(range.count);
  for (const Assignment& assignment : input.vars(range)) {
    out.number(assignment.key);
    out.value(assignment.value);
  }
}

// False, with nothing written, unless every value is exactly a float.
bool write_floats(ByteWriter& out, const std::vector<Value>& values) {
  thread_local std::vector<float> scratch;
  if (scratch.size() < values.size()) scratch.resize(values.size());
  float* next = scratch.data();
  for (const Value& value : values) {
    const auto narrow = static_cast<float>(value.as_number());
    if (narrow != value.as_number()) return false;
    *next++ = narrow;
  }
  out.number(kFloatColumn);
  out.text(bytes_of_numbers(scratch.data(), values.size()));
  return true;
}

void write_values(ByteWriter& out, const std::vector<Value>& values) {
  if (write_floats(out, values)) return;
  if (std::all_of(values.begin(), values.end(), [](const Value& value) { return value.is_number(); })) {
    out.number(kDoubleColumn);
    return out.text(bytes_of_numbers(values.data(), values.size()));
  }
  out.number(kMixedColumn);
  for (const Value& value : values) out.value(value);
}

void write_blocks(ByteWriter& out, const std::vector<ColumnBlock>& blocks) {
  out.number(blocks.size());
  for (const ColumnBlock& block : blocks) {
    write_ids(out, block.ids);
    out.number(block.columns.size());
    for (const Column& column : block.columns) {
      out.number(column.key);
      write_values(out, column.values);
    }
  }
}

void write_spawn(ByteWriter& out, const TickInput& input, const Spawn& spawn) {
  out.number(spawn.agent);
  out.value(spawn.brain);
  if (spawn.brain.is_null()) out.number(spawn.tree);
  write_optional(out, spawn.group);
  out.number(spawn.every.value_or(0));
  write_vars(out, input, spawn.vars);
}

void write_control(ByteWriter& out, const Control& control) {
  out.number(control.agent);
  write_optional(out, control.tree);
  write_optional(out, control.group);
  out.number(control.every.value_or(0));
  write_optional(out, control.enabled);
  write_optional(out, control.paused);
  out.number(control.reset);
}

void write_event(ByteWriter& out, const EventInput& event) {
  if (event.to == EventInput::To::kAgent) {
    out.number(kEventToAgent);
    out.number(event.agent);
  } else if (event.to == EventInput::To::kGroup) {
    out.number(kEventToGroup);
    out.number(event.group);
  } else {
    out.number(kEventToWorld);
  }
  out.number(event.name);
  out.value(event.data);
}

}  // namespace

void write_input(ByteWriter& out, const TickInput& input) {
  out.signed_number(input.time);
  out.number(input.names.size());
  for (const std::string& name : input.names.names()) out.text(name);
  write_ids(out, input.despawn);
  out.number(input.spawn.size());
  for (const Spawn& spawn : input.spawn) write_spawn(out, input, spawn);
  out.number(input.control.size());
  for (const Control& control : input.control) write_control(out, control);
  write_vars(out, input, input.shared);
  write_ids(out, input.forget);
  write_blocks(out, input.entities);
  out.number(input.set.size());
  for (const AgentVars& item : input.set) {
    out.number(item.agent);
    write_vars(out, input, item.vars);
  }
  write_blocks(out, input.columns);
  out.number(input.results.size());
  for (const CommandResult& result : input.results) {
    out.number(result.agent);
    out.number(result.id);
    out.number(result.success);
    out.value(result.values);
  }
  out.number(input.events.size());
  for (const EventInput& event : input.events) write_event(out, event);
}

}  // namespace brainyard
