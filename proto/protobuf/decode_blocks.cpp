#include "proto/protobuf/decode_blocks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/value/text.hpp"
#include "proto/protobuf/decode_column.hpp"

namespace brainyard::protobuf {
namespace {

void check_block_length(const Reader& reader, std::string_view list, std::size_t length, std::size_t agents) {
  if (length != agents)
    reader.fail(fmt::format("{} has a length of {}, but \"agents\" has {}", list, length, agents));
}

void add_block_column(Reader& reader, ValueReader& values, std::vector<Column>& columns) {
  values.maker.budget.spend(sizeof(Column));
  decode_column(reader.bytes(), values, columns.emplace_back());
}

void check_block_name(const Reader& reader, InputName name, const NameTable& names) {
  if (name >= names.size()) reader.fail(describe_missing_name(name, names));
}

// One of the entries that each event's map may have.
struct EventDataField {
  Value key;
  std::vector<Value> values;
};

std::vector<EventDataField> sorted_fields(const Reader& reader, std::vector<Column>& columns,
                                          const NameTable& names, std::size_t rows, DecodeBudget& budget) {
  std::vector<EventDataField> fields;
  fields.reserve(columns.size());
  for (Column& column : columns) {
    check_block_name(reader, column.key, names);
    const std::string& name = names[column.key];
    if (column.values.size() != rows)
      check_block_length(reader, "the field " + quote_name(name), column.values.size(), rows);
    budget.spend((rows + 1) * name.size());
    fields.push_back({string_used_often(name, rows).as_key(), std::move(column.values)});
  }
  std::sort(fields.begin(), fields.end(),
            [](const auto& a, const auto& b) { return key_less(a.key, b.key); });
  const auto twin = std::adjacent_find(fields.begin(), fields.end(),
                                       [](const auto& a, const auto& b) { return a.key == b.key; });
  if (twin != fields.end()) reader.fail("the field " + quote_name(to_text(twin->key)) + " is given twice");
  return fields;
}

}  // namespace

void decode_result_block(std::string_view bytes, ValueReader& values, std::vector<CommandResult>& results) {
  using enum ResultBlockField;
  Reader reader(bytes, "ResultBlock");
  std::vector<std::uint64_t> agents, ids, successes;
  std::vector<Column> columns;
  reader.each_field<ResultBlockField>([&](ResultBlockField field) {
    switch (field) {
      case kAgents:
        return reader.fixed64s(agents);
      case kIds:
        return reader.uint64s(ids);
      case kSuccesses:
        return reader.uint64s(successes);
      case kValues:
        return add_block_column(reader, values, columns);
      default:
        reader.refuse_unknown();
    }
  });
  check_block_length(reader, "\"ids\"", ids.size(), agents.size());
  check_block_length(reader, "\"successes\"", successes.size(), agents.size());
  for (const Column& column : columns)
    check_block_length(reader, "a column of \"values\"", column.values.size(), agents.size());

  ValueMaker& maker = values.maker;
  maker.budget.spend(agents.size() * sizeof(CommandResult));
  for (std::size_t row = 0; row < agents.size(); ++row) {
    const std::size_t mark = maker.mark();
    for (Column& column : columns) maker.add(std::move(column.values[row]));
    results.push_back(
        {agents[row], ids[row], successes[row] != 0, columns.empty() ? Value() : maker.list(mark)});
  }
}

void decode_event_heads(std::string_view bytes, DecodeBudget& budget, std::vector<EventInput>& events) {
  using enum EventBlockField;
  Reader reader(bytes, "EventBlock");
  std::vector<AgentId> agents;
  InputName name = 0;
  reader.each_field<EventBlockField>([&](EventBlockField field) {
    if (field == kName) {
      name = reader.uint32();
    } else if (field == kAgents) {
      reader.fixed64s(agents);
    } else {
      field == kFields || field == kData ? reader.skip() : reader.refuse_unknown();
    }
  });
  budget.spend(agents.size() * sizeof(EventInput));
  for (const AgentId agent : agents) {
    EventInput& event = events.emplace_back();
    event.to = EventInput::To::kAgent;
    event.agent = agent;
    event.name = name;
  }
}

void decode_event_data(std::string_view bytes, ValueReader& values, const NameTable& names,
                       std::span<EventInput> events) {
  using enum EventBlockField;
  Reader reader(bytes, "EventBlock");
  std::vector<Column> columns, whole;
  reader.each_field<EventBlockField>([&](EventBlockField field) {
    if (field != kFields && field != kData) return reader.skip();
    add_block_column(reader, values, field == kFields ? columns : whole);
  });
  if (!events.empty()) check_block_name(reader, events.front().name, names);
  if (!whole.empty()) {
    if (whole.size() + columns.size() > 1) reader.fail("give either \"fields\" or one \"data\"");
    check_block_length(reader, "\"data\"", whole[0].values.size(), events.size());
    for (std::size_t row = 0; row < events.size(); ++row) events[row].data = std::move(whole[0].values[row]);
  }
  if (columns.empty()) return;

  DecodeBudget& budget = values.maker.budget;
  const std::vector<EventDataField> fields = sorted_fields(reader, columns, names, events.size(), budget);
  std::vector<const Value*> parts(2 * fields.size());
  for (std::size_t row = 0; row < events.size(); ++row) {
    std::size_t count = 0;
    for (const EventDataField& field : fields) {
      if (field.values[row].is_null()) continue;
      parts[count++] = &field.key;
      parts[count++] = &field.values[row];
    }
    budget.pay_for_boxes(1, count * sizeof(Value));
    events[row].data = Value::map_in_order({parts.data(), count});
    values.check_depth(events[row].data);
  }
}

}  // namespace brainyard::protobuf
