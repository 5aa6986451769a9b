#include "core/engine/chunk_environment.hpp"

#include "core/engine/agent.hpp"

namespace brainyard {
namespace {

// Gives where it stopped: at the first row that has no id, or whose fact takes more to find.
[[gnu::noinline, gnu::flatten]] std::size_t read_known_facts(const Value* column,
                                                             Entities::Shortcuts shortcuts,
                                                             const std::uint64_t* ids, std::size_t at,
                                                             std::size_t count, std::uint64_t* out) {
  for (; at < count; ++at) {
    EntityId id = 0;
    if ((ids[at] & Value::kShapeMask) == Value::kIdShape) [[likely]] {
      id = *reinterpret_cast<const EntityId*>(ids[at] - Value::kIdShape);
    } else if (const std::optional<EntityId> other = Borrowed(ids[at])->to_unsigned()) {
      id = *other;
    } else {
      break;
    }
    const Entities::Place place = shortcuts.find(id);
    if (place == Entities::kNowhere || column[place].is_null()) break;
    out[at] = column[place].bits();
  }
  return at;
}

}  // namespace

const Value* ChunkEnvironment::column_of(const Variable& variable) const {
  if (variable.place == Variable::Place::kAgent) return run_.chunk.vars[variable.slot];
  return variable.place == Variable::Place::kLocal ? run_.chunk.cells[variable.index] : nullptr;
}

void ChunkEnvironment::read(const Variable& variable, std::span<const Row> rows, std::uint64_t* out) const {
  const Value* const values = column_of(variable);
  if (values &&
      (variable.place == Variable::Place::kLocal || run_.world.shared_at(variable.slot).is_null())) {
#pragma GCC unroll 4
    for (std::size_t at = 0; at < rows.size(); ++at) out[at] = values[rows[at]].bits();
  } else {
    for (std::size_t at = 0; at < rows.size(); ++at)
      out[at] = Agent(run_, node_, rows[at]).get(variable).bits();
  }
}

void ChunkEnvironment::read_variable(VariableHandle handle, std::span<const Row> rows, std::uint64_t* out) {
  read(run_.program.variables[handle], rows, out);
  if (!run_.workspace.any_looping) return;
  // An agent in a loop is charged for what it reads, which only its own evaluation does.
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (Borrowed(out[at])->is_boxed() && run_.workspace.looping.has(rows[at])) out[at] = kUndecided;
  }
}

void ChunkEnvironment::read_fact(const BoundKey& key, std::span<const Row> rows, const std::uint64_t* ids,
                                 std::uint64_t* out) {
  const Entities& entities = run_.world.entities;
  const Value* const column = run_.program.watches_entities ? nullptr : entities.column_at(key.handle);
  const Entities::Shortcuts shortcuts = entities.shortcuts();
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (column) at = read_known_facts(column, shortcuts, ids, at, rows.size(), out);
    if (at == rows.size()) break;
    const std::optional<EntityId> id = Borrowed(ids[at])->to_unsigned();
    out[at] = id ? Agent(run_, node_, rows[at]).entity(*id, key.text, key.handle).bits()
              : ids[at] == Value::kNullBits ? Value::kNullBits
                                            : kUndecided;
  }
}

}  // namespace brainyard
