#include "core/engine/world_state.hpp"

#include "core/engine/blackboard.hpp"
#include "core/engine/event_queues.hpp"
#include "core/engine/random.hpp"
#include "core/engine/world_bytes.hpp"

namespace brainyard {

const Program* Library::find(std::string_view tree) const {
  const auto found = std::partition_point(programs.begin(), programs.end(),
                                          [tree](const auto& program) { return program->name < tree; });
  return found != programs.end() && (*found)->name == tree ? found->get() : nullptr;
}

Slot WorldFacts::find_slot(std::string_view key) const {
  if (const auto slot = library->keys.find(key)) return *slot;
  const auto extra = extra_keys.find(key);
  return extra ? library->keys.size() + *extra : kNoSlot;
}

Location WorldState::claim_row(const Program& program, AgentId id) {
  TreeAgents& tree_agents = trees.try_emplace(program.name).first->second;
  while (tree_agents.first_with_room < tree_agents.chunks.size() &&
         tree_agents.chunks[tree_agents.first_with_room]->full()) {
    ++tree_agents.first_with_room;
  }
  if (tree_agents.first_with_room == tree_agents.chunks.size())
    tree_agents.chunks.push_back(std::make_unique<Chunk>(program, slot_count()));
  Chunk& chunk = *tree_agents.chunks[tree_agents.first_with_room];
  if (tree_agents.first_with_room > 1) chunk.reserve(kChunkRows);  // So many agents are likely to fill it.
  const Location at{&chunk, chunk.free_row()};
  chunk.occupy(at.row, id);
  index.place(id, at);
  return at;
}

void WorldState::free_row(Location at) {
  if (at.chunk->full() || at.chunk->size() == 1) {
    TreeAgents& tree_agents = trees.find(at.chunk->program().name)->second;
    tree_agents.first_with_room = 0;
    tree_agents.lost_agents = true;
  }
  at.chunk->vacate(at.row);
}

Location WorldState::add_agent(const Program& program, AgentId id) {
  const Location at = claim_row(program, id);
  at.chunk->words(kRandomStream)[at.row] = static_cast<std::int64_t>(random_stream(seed, id, tick));
  at.chunk->words(kLastCommandId)[at.row] = static_cast<std::int64_t>(highest_departed_id);
  return at;
}

void WorldState::remove_agent(Location at) {
  highest_departed_id = std::max<CommandId>(highest_departed_id, at.chunk->words(kLastCommandId)[at.row]);
  join_group(at, "");
  const AgentExtras* extras = at.chunk->find_extras(at.row);
  give_back_bytes(kAgentBytes + (extras ? stored_bytes_of(*extras) : 0));
  index.remove(at.chunk->ids[at.row]);
  free_row(at);
}

Location WorldState::change_tree(Location from, const Program& program) {
  take_in_ignored_events(*this, from);
  const Location to = claim_row(program, from.chunk->ids[from.row]);
  for (const WordCell cell : {kRandomStream, kLastCommandId}) {
    to.chunk->words(cell)[to.row] = from.chunk->words(cell)[from.row];
  }
  for (const Slot slot : from.chunk->vars.allocated()) {
    const Value& value = from.chunk->vars[slot][from.row];
    if (!value.is_null()) to.chunk->vars.put(slot, to.row, value);
  }
  from.chunk->move_extras(from.row, *to.chunk, to.row);
  free_row(from);
  give_back_bytes(from.chunk->cells.footprint(from.row));
  from.chunk->clear_values({&from.row, 1});
  return to;
}

void WorldState::wake_readers_of(std::span<const EntityId> changed) {
  if (changed.empty()) return;
  bool listed = false;
  const auto has_changed = [&](EntityId id) {
    if (!std::exchange(listed, true)) {
      changed_ids_.clear();
      changed_ids_.insert(changed.begin(), changed.end());
    }
    return changed_ids_.contains(id);
  };
  for (const auto& tree : trees) {
    if (!tree.second.chunks.front()->program().watches_entities) continue;
    for (const auto& chunk : tree.second.chunks) {
      RowSet sleepers = chunk->occupied;
      for (std::size_t block = 0; block < RowSet::kBlocks; ++block)
        sleepers.blocks[block] &= ~chunk->awake.blocks[block];
      chunk->entity_reads.keep_readers(sleepers, has_changed);
      sleepers.for_each([&chunk](Row row) { chunk->wake(row); });
    }
  }
}

void WorldState::drop_empty_chunks() {
  for (auto at = trees.begin(); at != trees.end();) {
    TreeAgents& tree_agents = at->second;
    if (std::exchange(tree_agents.lost_agents, false)) {
      while (!tree_agents.chunks.empty() && tree_agents.chunks.back()->size() == 0)
        tree_agents.chunks.pop_back();
      tree_agents.first_with_room = 0;
      // One in the middle keeps its place, which decides the order of commands, but gives up its memory.
      for (auto& chunk : tree_agents.chunks) {
        if (chunk->size() == 0 && chunk->capacity() != 0)
          chunk = std::make_unique<Chunk>(chunk->program(), slot_count());
      }
    }
    if (tree_agents.chunks.empty()) give_back_bytes(stored_bytes_of(tree_agents.ignored_events));
    at = tree_agents.chunks.empty() ? trees.erase(at) : std::next(at);
  }
}

void WorldState::join_group(Location at, std::string_view name) {
  if (name.empty() && !at.chunk->find_extras(at.row)) return;
  Group*& group = at.chunk->extras(at.row).group;
  if (group && group->name == name) return;
  const AgentId id = at.chunk->ids[at.row];
  if (group) {
    group->members.erase(id);
    group->members_changed = true;
    if (group->members.empty()) {
      if (group->changed) std::erase(changed_groups_, group);
      give_back_bytes(group->vars.footprint());
      groups.erase(groups.find(group->name));
    }
  }
  group =
      name.empty() ? nullptr : &groups.try_emplace(std::string(name), Group{std::string(name)}).first->second;
  if (group) {
    group->members.insert(id);
    group->members_changed = true;
  }
  at.chunk->wake(at.row);
}

void WorldState::add_extra_key(std::string_view key) {
  extra_keys.intern(key);
  for_each_chunk([&](Chunk& chunk) {
    chunk.vars.set_count(slot_count());
    move_into_slots(chunk, *this);
  });
}

void WorldState::copy_shared_to_slots() {
  shared_slots.clear();
  for (const auto& entry : shared) {
    if (const auto slot = library->keys.find(entry.first)) share_at(*slot, entry.second);
  }
}

Variables::Outcome WorldState::write_group_variable(Group& group, std::string_view key, const Value& value,
                                                    ByteRoom& room) {
  const Variables::Outcome outcome = group.vars.set(key, value, library->limits.shared_bytes, room);
  if (outcome == Variables::Outcome::kChanged && !std::exchange(group.changed, true))
    changed_groups_.push_back(&group);
  return outcome;
}

void WorldState::wake_changed_groups() {
  for (Group* group : changed_groups_) {
    group->changed = false;
    for (const AgentId member : group->members) {
      const Location at = index.find(member);
      if (at.chunk->program().watches_group) at.chunk->wake(at.row);
    }
  }
  changed_groups_.clear();
}

}  // namespace brainyard
