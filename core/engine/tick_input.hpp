// What a game tells a world in one tick. The members are listed in the order in which they apply.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/value/ids.hpp"
#include "core/value/name_table.hpp"
#include "core/value/value_store.hpp"

namespace brainyard {

// An index into TickInput::names.
using InputName = std::uint32_t;

struct Assignment {
  InputName key = 0;
  Value value;  // Null clears the key.
};

// A stretch of TickInput::assignments.
struct AssignmentRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

struct Spawn {
  AgentId agent = 0;
  InputName tree = 0;  // Unused when there is a `brain`.
  AssignmentRange vars;
  std::optional<InputName> group;
  std::optional<std::uint32_t> every;  // At least 1.
  Value brain;                         // A string from World::export_brain, or null.
};

struct Control {
  AgentId agent = 0;
  std::optional<InputName> tree;
  std::optional<InputName> group;  // The empty name leaves the group.
  std::optional<std::uint32_t> every;
  std::optional<bool> enabled;
  std::optional<bool> paused;
  bool reset = false;
};

struct AgentVars {
  AgentId agent = 0;
  AssignmentRange vars;
};

struct Column {
  InputName key = 0;
  std::vector<Value> values;  // Exactly one for each id of the block.
};

// The same keys for many agents or entities.
struct ColumnBlock {
  std::vector<std::uint64_t> ids;
  std::vector<Column> columns;
};

struct CommandResult {
  AgentId agent = 0;
  CommandId id = 0;
  bool success = false;
  Value values;  // A list, or null.
};

struct EventInput {
  enum class To : std::uint8_t { kAgent, kGroup, kWorld };

  To to = To::kWorld;
  AgentId agent = 0;
  InputName group = 0;
  InputName name = 0;
  Value data;
};

struct TickInput {
  Micros time = 0;  // Never before the world's time.
  NameTable names;  // Keys, trees, groups and event names.
  std::vector<Assignment> assignments;
  ValueStore store;  // Any value of the input may be a view into this.

  std::vector<AgentId> despawn;
  std::vector<Spawn> spawn;
  std::vector<Control> control;
  AssignmentRange shared;
  std::vector<EntityId> forget;
  std::vector<ColumnBlock> entities;
  std::vector<AgentVars> set;
  std::vector<ColumnBlock> columns;
  std::vector<CommandResult> results;
  std::vector<EventInput> events;

  std::span<const Assignment> vars(AssignmentRange range) const {
    return std::span(assignments).subspan(range.first, range.count);
  }
};

}  // namespace brainyard
