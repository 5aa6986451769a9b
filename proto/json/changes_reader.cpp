#include "proto/json/changes_reader.hpp"

namespace brainyard::json {

void ChangesReader::spawn() {
  enum Field { kAgent, kTree, kVars, kGroup, kEvery, kBrain };
  static constexpr std::string_view kNames[] = {"agent", "tree", "vars", "group", "every", "brain"};
  Spawn& spawn = paid_for(changes_.spawn.emplace_back());
  const FieldSet given = reader_.each_field<Field>(kNames, [&](Field field) {
    if (field == kAgent) spawn.agent = reader_.id();
    if (field == kTree) spawn.tree = name();
    if (field == kVars) spawn.vars = vars();
    if (field == kGroup) spawn.group = name();
    if (field == kEvery) spawn.every = every();
    if (field == kBrain) spawn.brain = Value::string(reader_.string());
  });
  reader_.require(given, spawn.brain.is_null() ? field_set(kAgent, kTree) : field_set(kAgent), kNames);
  if (!spawn.brain.is_null() && (given & field_set(kTree)))
    reader_.fail("give \"tree\" or \"brain\", not both");
}

void ChangesReader::control() {
  enum Field { kAgent, kEnabled, kTree, kReset, kGroup, kPaused, kEvery };
  static constexpr std::string_view kNames[] = {"agent", "enabled", "tree", "reset",
                                                "group", "paused",  "every"};
  Control& control = paid_for(changes_.control.emplace_back());
  const FieldSet given = reader_.each_field<Field>(kNames, [&](Field field) {
    if (field == kAgent) control.agent = reader_.id();
    if (field == kEnabled) control.enabled = reader_.boolean();
    if (field == kTree) control.tree = name();
    if (field == kReset) control.reset = reader_.boolean();
    if (field == kGroup) control.group = name();
    if (field == kPaused) control.paused = reader_.boolean();
    if (field == kEvery) control.every = every();
  });
  reader_.require(given, field_set(kAgent), kNames);
}

void ChangesReader::entity_block() {
  static constexpr std::string_view kNames[] = {"ids", "vars"};
  block(paid_for(reuse_next(changes_.entities, entity_blocks_)), kNames);
}

void ChangesReader::column_block() {
  static constexpr std::string_view kNames[] = {"agents", "vars"};
  block(paid_for(reuse_next(changes_.columns, column_blocks_)), kNames);
}

void ChangesReader::block(ColumnBlock& block, std::span<const std::string_view> fields) {
  enum Field { kIds, kVars };
  std::size_t columns = 0;
  block.ids.clear();
  const FieldSet given = reader_.each_field<Field>(fields, [&](Field field) {
    if (field == kIds) return reader_.ids(block.ids);
    reader_.each_member([&](std::string_view key) {
      Column& column = paid_for(reuse_next(block.columns, columns));
      column.key = intern(key);
      column.values.clear();
      reader_.values(column.values);
    });
  });
  block.columns.resize(columns);
  reader_.require(given, field_set(kIds), fields);
}

void ChangesReader::agent_vars() {
  enum Field { kAgent, kVars };
  static constexpr std::string_view kNames[] = {"agent", "vars"};
  AgentVars& item = paid_for(changes_.set.emplace_back());
  const FieldSet given = reader_.each_field<Field>(kNames, [&](Field field) {
    if (field == kAgent) item.agent = reader_.id();
    if (field == kVars) item.vars = vars();
  });
  reader_.require(given, field_set(kAgent), kNames);
}

void ChangesReader::result() {
  enum Field { kAgent, kId, kStatus, kValues };
  static constexpr std::string_view kNames[] = {"agent", "id", "status", "values"};
  static constexpr std::string_view kStatuses[] = {"success", "failure"};
  CommandResult& result = paid_for(changes_.results.emplace_back());
  const FieldSet given = reader_.each_field<Field>(kNames, [&](Field field) {
    if (field == kAgent) result.agent = reader_.id();
    if (field == kId) result.id = reader_.id();
    if (field == kStatus) {
      const std::string_view status = reader_.string();
      result.success = status == kStatuses[0];
      if (!result.success && status != kStatuses[1]) {
        reader_.fail("unknown status " + quote_name(status) + suggest(status, kStatuses));
      }
    }
    if (field == kValues) result.values = reader_.list_of_values();
  });
  reader_.require(given, field_set(kAgent, kId, kStatus), kNames);
}

void ChangesReader::event() {
  enum Field { kAgent, kGroup, kName, kData };
  static constexpr std::string_view kNames[] = {"agent", "group", "name", "data"};
  EventInput& event = paid_for(changes_.events.emplace_back());
  const FieldSet given = reader_.each_field<Field>(kNames, [&](Field field) {
    if (field == kAgent) event.agent = reader_.id();
    if (field == kGroup) event.group = name();
    if (field == kName) event.name = name();
    if (field == kData) event.data = reader_.value();
  });
  reader_.require(given, field_set(kName), kNames);
  if (given & field_set(kAgent)) event.to = EventInput::To::kAgent;
  if (given & field_set(kGroup)) {
    if (event.to == EventInput::To::kAgent) reader_.fail("give \"agent\" or \"group\", not both");
    event.to = EventInput::To::kGroup;
  }
}

// A list's items mostly use the same names in the same order, so the one that came next last time is tried.
InputName ChangesReader::intern(std::string_view name) {
  InputName& guess = name_after_[last_name_ % name_after_.size()];
  if (guess >= changes_.names.size() || changes_.names[guess] != name)
    guess = reader_.budget().intern(changes_.names, name);
  return last_name_ = guess;
}

AssignmentRange ChangesReader::vars() {
  const auto first = static_cast<std::uint32_t>(changes_.assignments.size());
  reader_.each_member([&](std::string_view name) {
    const InputName key = intern(name);
    changes_.assignments.push_back({key, reader_.value()});
    paid_for(changes_.assignments.back());
  });
  return {first, static_cast<std::uint32_t>(changes_.assignments.size() - first)};
}

std::uint32_t ChangesReader::every() {
  const std::uint64_t every = reader_.whole_number();
  if (every == 0 || every > UINT32_MAX) reader_.fail("expected a whole number from 1 to 4294967295");
  return static_cast<std::uint32_t>(every);
}

void ChangesReader::finish() {
  changes_.entities.resize(entity_blocks_);
  changes_.columns.resize(column_blocks_);
}

}  // namespace brainyard::json
