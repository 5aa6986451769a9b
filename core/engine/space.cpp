#include "core/engine/space.hpp"

#include <algorithm>
#include <utility>

namespace brainyard {
namespace {

template <class Affected>
void wake_programs(const WorldState& world, Affected affected) {
  world.for_each_chunk([&](Chunk& chunk) {
    if (affected(chunk.program())) chunk.wake_all();
  });
}

// Each chunk's job would write these, but other chunks' agents are about to read them.
void write_columns_now(WorldState& world) {
  JobOutput& output = world.progress->outputs.front();
  output.room_for_columns = {output.room.left()};
  world.for_each_chunk([&](Chunk& chunk) { write_columns(world, chunk, output); });
  output.room.grown += std::exchange(output.room_for_columns, {}).grown;
}

// They are scattered over the world, so each batch's cache misses are made to overlap.
void wake_watchers(const WorldState& world, std::span<const AgentId> ids) {
  std::array<Location, AgentIndex::kLookUpsTogether> found;
  while (!ids.empty()) {
    const std::span<const AgentId> some = ids.first(std::min(ids.size(), found.size()));
    ids = ids.subspan(some.size());
    for (const AgentId id : some) world.index.prefetch(id);
    for (std::size_t at = 0; at < some.size(); ++at) found[at] = world.index.find(some[at]);
    for (const Location at : std::span(found).first(some.size())) {
      if (at && at.chunk->program().watches_space) at.chunk->wake(at.row);
    }
  }
}

}  // namespace

Space::Space(WorldState& world) : position_slot_(world.find_slot(world.library->game->space->position_key)) {
  const GameSpace& declared = *world.library->game->space;
  keys_.push_back(declared.position_key);
  if (declared.agent_keys) {
    keys_.insert(keys_.end(), declared.agent_keys->begin(), declared.agent_keys->end());
    for (const std::string& key : keys_) slots_.push_back(world.find_slot(key));
    carried_ = std::min(declared.agent_keys->size(), Thing::Facts().size());
  }
  for (Entities::Place place = 0; place < world.entities.size(); ++place)
    note_entity(world.entities.id_at(place));
  world.for_each_chunk([](Chunk& chunk) { chunk.may_have_changed = true; });
  wake_programs(world, [this](const Program& program) {
    return program.watches_space || (program.watches_entities && has_agents());
  });
}

void Space::update(WorldState& world) {
  tick_ = world.tick;
  for (const AgentId id : world.progress->input->despawn) {
    if (!world.index.find(id)) watchers_.forget(id);
  }
  if (has_agents()) update_agents(world);
  for (const std::uint64_t id : to_look_up_) {
    update_thing(world, id);
    // An entity may be an agent too, whose position this is.
    const Location at = has_agents() ? world.index.find(id) : Location();
    if (at && (at.chunk->program().watches_space || at.chunk->program().watches_entities))
      at.chunk->wake(at.row);
  }
  to_look_up_.clear();
  things_.pack();
  wake_watchers(world, to_wake_);
  to_wake_.clear();
}

// The last agent takes its place.
void Space::drop_agent(AgentId id) {
  const std::optional<Entities::Place> place = agents_.find(id);
  if (!place) return;
  agents_.erase(id);
  agent_handles_[*place] = agent_handles_.back();
  agent_handles_.pop_back();
  changed_agents_.push_back(id);
  to_look_up_.push_back(id);
}

void Space::update_agents(WorldState& world) {
  write_columns_now(world);
  changed_agents_.clear();
  for (const AgentId id : world.progress->input->despawn) {
    if (!world.index.find(id)) drop_agent(id);
  }
  std::vector<Entities::Key>& keys = world.progress->entity_keys;
  keys.clear();
  for (const std::string& key : keys_) keys.push_back(agents_.key(key));
  world.for_each_chunk([&](Chunk& chunk) {
    if (std::exchange(chunk.may_have_changed, false)) update_agents_of(chunk, keys);
  });
  if (agents_.needs_binding()) agents_.bind(world.library->keys);
  world.wake_readers_of(changed_agents_);
}

void Space::update_agents_of(const Chunk& chunk, std::span<const Entities::Key> keys) {
  Entities::Place next = Entities::kNowhere;  // Agents mostly came in the order of their rows.
  ByteRoom room;
  chunk.occupied.for_each([&](Row row) {
    const AgentId id = chunk.ids[row];
    const Entities::Place place =
        next < agents_.size() && agents_.id_at(next) == id ? next : agents_.find_or_add(id);
    next = place + 1;
    bool changed = place == agent_handles_.size();
    if (changed) agent_handles_.push_back(ThingIndex::kNone);
    for (std::size_t key = 0; key < keys.size(); ++key) {
      changed |= agents_.set(place, keys[key], chunk.vars[slots_[key]][row], UINT64_MAX, room) ==
                 Variables::Outcome::kChanged;
    }
    if (!changed) return;
    changed_agents_.push_back(id);
    const ThingIndex::Handle handle = agent_handles_[place];
    const std::optional<Position3> point = position_in(chunk.vars[slots_.front()][row]);
    if (handle == ThingIndex::kNone || !point) return to_look_up_.push_back(id);
    note_change_at(things_[handle].point);
    note_change_at(*point);
    Thing::Facts facts{};
    for (std::size_t at = 0; at < carried_; ++at) facts[at] = bits_to_carry(chunk.vars[slots_[1 + at]][row]);
    things_.move(handle, *point, facts);
  });
}

// Whoever watches where it was, or where it is, may now get another answer.
void Space::update_thing(const WorldState& world, std::uint64_t id) {
  const std::optional<Position3> point = position_in(world.entity(id, keys_.front(), position_slot_));
  Thing::Facts facts{};
  for (std::size_t at = 0; at < carried_; ++at)
    facts[at] = bits_to_carry(world.entity(id, keys_[1 + at], slots_[1 + at]));
  const auto known = handles_.find(id);
  ThingIndex::Handle handle = known == handles_.end() ? ThingIndex::kNone : known->second;
  if (handle != ThingIndex::kNone) note_change_at(things_[handle].point);
  if (point) note_change_at(*point);
  if (handle == ThingIndex::kNone) {
    if (point) handles_.emplace(id, handle = things_.add(id, *point, facts));
  } else if (point) {
    things_.move(handle, *point, facts);
  } else {
    things_.remove(std::exchange(handle, ThingIndex::kNone));
    handles_.erase(known);
  }
  const std::optional<Entities::Place> as_agent = agents_.find(id);
  const bool is_both = as_agent && world.entities.find(id);
  if (as_agent) agent_handles_[*as_agent] = is_both ? ThingIndex::kNone : handle;
  if (is_both) {
    also_entities_.insert(id);
  } else {
    also_entities_.erase(id);
  }
}

void Space::watch_places(const WorldState& world, std::span<const Mail::Search> searches) {
  std::array<AgentId, AgentIndex::kLookUpsTogether> ids;
  while (!searches.empty()) {
    const std::span<const Mail::Search> some = searches.first(std::min(searches.size(), ids.size()));
    searches = searches.subspan(some.size());
    for (std::size_t at = 0; at < some.size(); ++at) world.index.prefetch(ids[at] = some[at].agent);
    watchers_.prefetch(std::span(ids).first(some.size()));
    for (const Mail::Search& search : some) {
      const Location at = world.index.find(search.agent);
      if (!at || !at.chunk->program().watches_space || at.chunk->awake.has(at.row)) continue;
      if (!watchers_.watch(search.agent, search.centre, search.radius, world.tick)) at.chunk->wake(at.row);
    }
  }
}

void Space::watch(WorldState& world) {
  constexpr std::size_t kMostSampledRadii = 63;
  constexpr TickNumber kTicksBetweenRefits = 64;
  std::array<double, kMostSampledRadii> radii{};
  std::size_t sampled = 0;
  for (JobOutput& output : world.progress->outputs) {
    for (const double radius : output.mail.radii) {
      if (sampled < radii.size()) radii[sampled++] = radius;
    }
    output.mail.radii.clear();
    watch_places(world, output.mail.searches);
    output.mail.searches.clear();
  }
  if (sampled == 0 || world.tick < next_refit_) return;
  std::nth_element(radii.begin(), radii.begin() + sampled * 3 / 4, radii.begin() + sampled);
  // Cells a little wider than most searches reach suit them best, however the things are bunched.
  if (things_.suggest_cell_size(1.1 * radii[sampled * 3 / 4])) next_refit_ = world.tick + kTicksBetweenRefits;
}

const Value& WorldFacts::agent_fact(AgentId id, std::string_view key, Slot slot) const {
  return space->agent_fact(id, key, slot);
}

void update_space(WorldState& world) {
  if (!world.library->uses_space) return;
  if (!world.space) world.space = std::make_shared<Space>(world);
  world.space->update(world);
}

void wake_for_new_members(WorldState& world) {
  const TickInput& input = *world.progress->input;
  if (!world.library->watches_members ||
      (input.spawn.empty() && input.despawn.empty() && input.control.empty()))
    return;
  for (auto& entry : world.groups) {
    if (!std::exchange(entry.second.members_changed, false)) continue;
    for (const AgentId member : entry.second.members) {
      const Location at = world.index.find(member);
      if (at.chunk->program().watches_members) at.chunk->wake(at.row);
    }
  }
}

}  // namespace brainyard
