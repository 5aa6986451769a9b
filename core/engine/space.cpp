#include "core/engine/space.hpp"

#include <algorithm>
#include <cmath>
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
  JobOutput& output = world.progress.outputs.front();
  output.room_for_columns = {output.room.left()};
  world.for_each_chunk([&](Chunk& chunk) { write_columns(world, chunk, output); });
  output.room.grown += std::exchange(output.room_for_columns, {}).grown;
}

}  // namespace

Space::Space(WorldState& world) : position_slot_(world.find_slot(world.library->game->space->position_key)) {
  const GameSpace& declared = *world.library->game->space;
  keys_.push_back(declared.position_key);
  if (declared.agent_keys) {
    keys_.insert(keys_.end(), declared.agent_keys->begin(), declared.agent_keys->end());
    for (const std::string& key : keys_) slots_.push_back(world.find_slot(key));
  }
  for (Entities::Place place = 0; place < world.entities.size(); ++place)
    note_entity(world.entities.id_at(place));
  world.for_each_chunk([](Chunk& chunk) { chunk.may_have_changed = true; });
  wake_programs(world, [this](const Program& program) {
    return program.watches_space || (program.watches_entities && has_agents());
  });
}

void Space::update(WorldState& world) {
  for (const AgentId id : world.progress.input->despawn) {
    if (!world.index.find(id)) watchers_.forget(id);
  }
  if (has_agents()) update_agents(world);
  for (const EntityId id : changed_entities_) {
    update_thing(world, id);
    // It may be an agent too, whose position this is.
    if (has_agents()) to_wake_.push_back(id);
  }
  changed_entities_.clear();
  for (const AgentId id : to_wake_) {
    const Location at = world.index.find(id);
    if (at && at.chunk->program().watches_space) at.chunk->wake(at.row);
  }
  to_wake_.clear();
  if (grid_.size() > 2 * size_when_fitted_) fit_axes();
}

void Space::update_agents(WorldState& world) {
  write_columns_now(world);
  changed_agents_.clear();
  for (const AgentId id : world.progress.input->despawn) {
    if (!world.index.find(id) && agents_.erase(id)) changed_agents_.push_back(id);
  }
  std::vector<Entities::Key>& keys = world.progress.entity_keys;
  keys.clear();
  for (const std::string& key : keys_) keys.push_back(agents_.key(key));
  world.for_each_chunk([&](Chunk& chunk) {
    if (!std::exchange(chunk.may_have_changed, false)) return;
    chunk.occupied.for_each([&](Row row) {
      const Entities::Place place = agents_.find_or_add(chunk.ids[row]);
      bool changed = false;
      for (std::size_t key = 0; key < keys.size(); ++key)
        changed |=
            agents_.set(place, keys[key], chunk.vars[slots_[key]][row]) == Variables::Outcome::kChanged;
      if (changed) changed_agents_.push_back(chunk.ids[row]);
    });
  });
  if (agents_.needs_binding()) agents_.bind(world.library->keys);
  for (const AgentId id : changed_agents_) update_thing(world, id);
  world.wake_readers_of(changed_agents_);
}

// Whoever watches where it was, or where it is, may now get another answer.
void Space::update_thing(const WorldState& world, std::uint64_t id) {
  const Value& own = position_of_entity(world, id);
  const std::optional<Position3> point =
      finite_point(own.is_null() ? agent_fact(id, keys_.front(), position_slot_) : own);
  const auto placed = handles_.find(id);
  if (!watchers_.empty()) {
    if (placed != handles_.end()) watchers_.take_watchers_of(grid_[placed->second].point, to_wake_);
    if (point) watchers_.take_watchers_of(*point, to_wake_);
  }
  if (placed == handles_.end()) {
    if (point) handles_.emplace(id, grid_.add({*point, id}));
  } else if (point) {
    grid_.move(placed->second, *point);
  } else {
    grid_.remove(placed->second);
    handles_.erase(placed);
  }
}

void Space::fit_axes() {
  grid_.lay_out(layout_for(grid_.points()));
  size_when_fitted_ = grid_.size();
}

// Cells a little wider than most searches' radii suit it best, however the things are bunched.
void Space::fit_cells_to(double typical_radius, TickNumber tick) {
  constexpr TickNumber kTicksBetweenRefits = 64;
  const double size = 1.4 * typical_radius, ratio = size / grid_.layout().cell_size;
  if (tick < next_refit_ || !std::isnormal(size) || (ratio > 0.6 && ratio < 1.6)) return;
  fit_axes();
  grid_.lay_out({size, grid_.layout().axes});
  next_refit_ = tick + kTicksBetweenRefits;
}

void Space::watch(WorldState& world) {
  constexpr std::size_t kMostSampledRadii = 63;
  std::array<double, kMostSampledRadii> radii{};
  std::size_t sampled = 0;
  for (JobOutput& output : world.progress.outputs) {
    for (const double radius : output.mail.radii) {
      if (sampled < radii.size()) radii[sampled++] = radius;
    }
    output.mail.radii.clear();
    for (const Mail::Search& search : output.mail.searches) {
      const Location at = world.index.find(search.agent);
      if (!at || !at.chunk->program().watches_space || at.chunk->awake.has(at.row)) continue;
      if (!watchers_.watch(search.agent, search.centre, search.radius, world.tick, grid_.layout()))
        at.chunk->wake(at.row);
    }
    output.mail.searches.clear();
  }
  if (sampled == 0) return;
  std::nth_element(radii.begin(), radii.begin() + sampled * 3 / 4, radii.begin() + sampled);
  fit_cells_to(radii[sampled * 3 / 4], world.tick);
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
  const TickInput& input = *world.progress.input;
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
