// Writes the game's shared variables, entities and agents' variables.
#include <fmt/core.h>

#include "core/engine/blackboard.hpp"
#include "core/engine/changes.hpp"
#include "core/engine/space.hpp"

namespace brainyard {

namespace {

template <class Affected>
void wake_trees(WorldState& world, Affected affected) {
  for (auto& entry : world.trees) {
    if (!affected(entry.second.chunks.front()->program())) continue;
    for (const auto& chunk : entry.second.chunks) chunk->wake_all();
  }
}

}  // namespace

void Changes::find_slots() {
  std::vector<Slot>& slots = world_.progress->slots;
  slots.clear();
  for (const std::string& name : input_.names.names()) slots.push_back(world_.find_slot(name));
  for (const ColumnBlock& block : input_.columns) {
    for (const Column& column : block.columns) {
      if (slots[column.key] != kNoSlot || world_.extra_keys.size() >= WorldFacts::kMostExtraKeys) continue;
      world_.add_extra_key(input_.names[column.key]);
      slots[column.key] = static_cast<Slot>(world_.slot_count() - 1);
    }
  }
}

void Changes::share() {
  std::vector<std::uint32_t>& changed = workspace_.positions;
  changed.clear();
  for (const Assignment& item : input_.vars(input_.shared)) {
    const std::string& key = input_.names[item.key];
    const Variables::Outcome outcome = world_.shared.set(key, item.value, limits_.shared_bytes, output_.room);
    const Slot slot = world_.progress->slots[item.key];
    if (Variables::refused(outcome)) {
      error(ErrorCode::kLimit, {},
            write_refusal(outcome, key, "the shared variables", &Limits::shared_bytes, limits_));
    } else if (outcome == Variables::Outcome::kChanged && slot < world_.library->keys.size()) {
      world_.share_at(slot, item.value);
      changed.push_back(slot);
    }
  }
  if (changed.empty()) return;
  wake_trees(world_, [&](const Program& program) {
    return std::any_of(changed.begin(), changed.end(), [&](Slot slot) { return program.watches(slot); });
  });
}

void Changes::update_entities() {
  Entities& entities = world_.entities;
  std::vector<EntityId>& changed = world_.progress->changed_entities;
  changed.clear();
  const auto note_change = [&](EntityId id) {
    changed.push_back(id);
    if (world_.space) world_.space->note_entity(id);
  };
  for (const EntityId id : input_.forget) {
    if (const auto place = entities.find(id)) output_.room.give_back(entities.footprint(*place));
    if (entities.erase(id)) note_change(id);
  }
  std::vector<Entities::Key>& keys = world_.progress->entity_keys;
  for (const ColumnBlock& block : input_.entities) {
    keys.clear();
    for (const Column& column : block.columns) keys.push_back(entities.key(input_.names[column.key]));
    for (std::size_t index = 0; index < block.ids.size(); ++index) {
      if (update_entity(block, keys, index)) note_change(block.ids[index]);
    }
  }
  if (entities.needs_binding()) entities.bind(world_.library->keys);
  world_.wake_readers_of(changed);
}

bool Changes::update_entity(const ColumnBlock& block, std::span<const Entities::Key> keys,
                            std::size_t index) {
  Entities& entities = world_.entities;
  const EntityId id = block.ids[index];
  if (entities.size() >= limits_.entities && !entities.find(id)) {
    error(ErrorCode::kLimit, {},
          fmt::format("entity {} would pass the limit entities ({})", id, limits_.entities));
    return false;
  }
  if (output_.room.left() < static_cast<std::int64_t>(Entities::kEmptyFootprint) && !entities.find(id)) {
    error(ErrorCode::kLimit, {}, no_room_for(fmt::format("entity {}", id), limits_));
    return false;
  }
  const std::size_t known = entities.size();
  const Entities::Place place = entities.find_or_add(id);
  output_.room.force((entities.size() - known) * Entities::kEmptyFootprint);
  bool changed = false;
  for (std::size_t column = 0; column < keys.size(); ++column) {
    const Variables::Outcome outcome = entities.set(place, keys[column], block.columns[column].values[index],
                                                    limits_.blackboard_bytes, output_.room);
    changed |= outcome == Variables::Outcome::kChanged;
    if (!Variables::refused(outcome)) continue;
    error(ErrorCode::kLimit, {},
          write_refusal(outcome, keys[column].name, fmt::format("entity {}", id), &Limits::blackboard_bytes,
                        limits_));
  }
  return changed;
}

void Changes::set_all(Location at, AssignmentRange vars) {
  for (const Assignment& item : input_.vars(vars)) set(at, item.key, item.value);
}

void Changes::set(Location at, InputName name, const Value& value) {
  const std::string& key = input_.names[name];
  const AgentExtras* extras = is_group_key(key) ? at.chunk->find_extras(at.row) : nullptr;
  if (!extras || !extras->group)
    return perceive(*at.chunk, at.row, world_.progress->slots[name], key, value, limits_, output_.report,
                    output_.room);
  const Variables::Outcome outcome = world_.write_group_variable(*extras->group, key, value, output_.room);
  if (Variables::refused(outcome))
    error(ErrorCode::kLimit, at.chunk->ids[at.row], group_refusal(outcome, key, limits_));
}

// A group's variables are shared between chunks, so they cannot wait for the chunks' jobs.
void Changes::set_group_columns(const ColumnBlock& block) {
  for (const Column& column : block.columns) {
    if (!is_group_key(input_.names[column.key])) continue;
    for (std::size_t index = 0; index < block.ids.size(); ++index) {
      if (const Location at = world_.index.find(block.ids[index])) set(at, column.key, column.values[index]);
    }
  }
}

}  // namespace brainyard
