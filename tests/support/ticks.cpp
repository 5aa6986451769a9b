#include "tests/support/ticks.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/value/text.hpp"

namespace brainyard::test {
namespace {

class ChangeReader {
 public:
  TickInput read(const Value& changes) {
    allow(changes, {"time", "despawn", "spawn", "control", "shared", "forget", "entities", "set", "columns",
                    "results", "events"});
    const std::optional<Micros> time = micros_from_seconds(changes.field("time").as_number());
    if (!time) throw std::invalid_argument("a tick needs a time");
    input_.time = *time;
    input_.despawn = ids(changes.field("despawn"));
    for (const Value& item : changes.field("spawn").as_list()) input_.spawn.push_back(spawn(item));
    for (const Value& item : changes.field("control").as_list()) input_.control.push_back(control(item));
    input_.shared = vars(changes.field("shared"));
    input_.forget = ids(changes.field("forget"));
    for (const Value& item : changes.field("entities").as_list())
      input_.entities.push_back(block(item, "ids"));
    for (const Value& item : changes.field("set").as_list()) {
      allow(item, {"agent", "vars"});
      input_.set.push_back({id(item.field("agent")), vars(item.field("vars"))});
    }
    for (const Value& item : changes.field("columns").as_list())
      input_.columns.push_back(block(item, "agents"));
    for (const Value& item : changes.field("results").as_list()) {
      allow(item, {"agent", "id", "status", "values"});
      input_.results.push_back({id(item.field("agent")), id(item.field("id")),
                                item.field("status").as_string() == "success", item.field("values")});
    }
    for (const Value& item : changes.field("events").as_list()) input_.events.push_back(event(item));
    return std::move(input_);
  }

 private:
  static void allow(const Value& map, std::initializer_list<std::string_view> fields) {
    for (const MapEntry& entry : map.as_map()) {
      if (std::find(fields.begin(), fields.end(), entry.key.as_string()) == fields.end()) {
        throw std::invalid_argument("unknown field " + to_json(entry.key) + " in " + to_json(map));
      }
    }
  }
  static std::uint64_t id(const Value& value) {
    const std::optional<std::uint64_t> number = value.to_unsigned();
    if (!number) throw std::invalid_argument(to_json(value) + " is no id");
    return *number;
  }
  static std::vector<std::uint64_t> ids(const Value& list) {
    std::vector<std::uint64_t> found;
    for (const Value& item : list.as_list()) found.push_back(id(item));
    return found;
  }
  static std::optional<std::uint32_t> optional_count(const Value& value) {
    return value.is_null() ? std::nullopt : std::optional(static_cast<std::uint32_t>(id(value)));
  }
  static std::optional<bool> optional_flag(const Value& value) {
    return value.is_null() ? std::nullopt : std::optional(value.is_true());
  }
  InputName name(const Value& value) { return input_.names.intern(to_text(value)); }
  std::optional<InputName> optional_name(const Value& value) {
    return value.is_null() ? std::nullopt : std::optional(name(value));
  }

  Value as_a_codec_gives(const Value& value) {
    const std::uint64_t shape = value.view_shape();
    return shape == 0 ? value : input_.store.copy(Value::view(shape, value.view_words()));
  }

  AssignmentRange vars(const Value& map) {
    const auto first = static_cast<std::uint32_t>(input_.assignments.size());
    for (const MapEntry& entry : map.as_map()) input_.assignments.push_back({name(entry.key), entry.value});
    return {first, static_cast<std::uint32_t>(map.as_map().size())};
  }

  Spawn spawn(const Value& item) {
    allow(item, {"agent", "tree", "vars", "group", "every", "brain"});
    return {.agent = id(item.field("agent")),
            .tree = name(item.field("tree")),
            .vars = vars(item.field("vars")),
            .group = optional_name(item.field("group")),
            .every = optional_count(item.field("every")),
            .brain = item.field("brain")};
  }

  Control control(const Value& item) {
    allow(item, {"agent", "tree", "group", "every", "enabled", "paused", "reset"});
    return {.agent = id(item.field("agent")),
            .tree = optional_name(item.field("tree")),
            .group = optional_name(item.field("group")),
            .every = optional_count(item.field("every")),
            .enabled = optional_flag(item.field("enabled")),
            .paused = optional_flag(item.field("paused")),
            .reset = item.field("reset").is_true()};
  }

  ColumnBlock block(const Value& item, std::string_view id_field) {
    allow(item, {id_field, "vars"});
    ColumnBlock block{.ids = ids(item.field(id_field))};
    for (const MapEntry& entry : item.field("vars").as_map()) {
      const auto values = entry.value.as_list();
      if (values.size() != block.ids.size())
        throw std::invalid_argument("uneven columns in " + to_json(item));
      Column& column = block.columns.emplace_back(Column{name(entry.key)});
      for (const Value& value : values) column.values.push_back(as_a_codec_gives(value));
    }
    return block;
  }

  EventInput event(const Value& item) {
    allow(item, {"agent", "group", "name", "data"});
    EventInput event{.name = name(item.field("name")), .data = item.field("data")};
    if (const Value& agent = item.field("agent"); !agent.is_null()) {
      event.to = EventInput::To::kAgent;
      event.agent = id(agent);
    } else if (const Value& group = item.field("group"); !group.is_null()) {
      event.to = EventInput::To::kGroup;
      event.group = name(group);
    }
    return event;
  }

  TickInput input_;
};

void append_spaced(std::string& line, std::string_view separator, std::string_view text) {
  if (!line.empty()) line += separator;
  line += text;
}

}  // namespace

TickInput tick_input_of(const Value& changes) { return ChangeReader().read(changes); }

std::string command_text(std::string_view action, CommandId id, const Value& args) {
  std::string text(action);
  if (id != 0) text += '#' + std::to_string(id);
  if (!args.as_map().empty()) append_json(text, args);
  return text;
}

std::map<AgentId, std::string> outcome_by_agent(const TickOutput& output) {
  std::map<AgentId, std::string> outcomes;
  for (const CommandBatch& batch : output.batches) {
    for (const Command& command : batch.commands) {
      std::string text =
          command_text(command.action == kCancel ? "cancel" : output.text_of(batch, command.action),
                       batch.id_of(command), Value());
      // Written in the order given, so that arguments out of order show.
      char separator = '{';
      for (const Argument& argument : batch.arguments_of(command)) {
        text += std::exchange(separator, ',');
        append_json_string(text, output.text_of(batch, argument.name));
        text += ':';
        append_json(text, argument.value);
      }
      if (separator == ',') text += '}';
      append_spaced(outcomes[command.agent], " ", text);
    }
  }
  for (const TickError& error : output.report.errors) {
    append_spaced(outcomes[error.agent.value_or(0)], " ", '!' + std::string(name_of(error.code)));
  }
  return outcomes;
}

std::string outcome_text(const TickOutput& output) {
  std::string line;
  for (const auto& [agent, text] : outcome_by_agent(output)) {
    append_spaced(line, "; ", agent == 1 ? text : std::to_string(agent) + ": " + text);
  }
  return line;
}

}  // namespace brainyard::test
