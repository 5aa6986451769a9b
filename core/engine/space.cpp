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

Space::Space(WorldState& world) {
  const GameSpace& declared = *world.library->game->space;
  keys_.push_back(declared.position_key);
  if (declared.agent_keys) {
    keys_.insert(keys_.end(), declared.agent_keys->begin(), declared.agent_keys->end());
    for (const std::string& key : keys_) slots_.push_back(world.find_slot(key));
  }
  for (Entities::Place place = 0; place < world.entities.size(); ++place)
    note_entity(world.entities.id_at(place));
  wake_programs(world, [this](const Program& program) {
    return program.watches_space || (program.watches_entities && has_agents());
  });
}

const Value& Space::agent_fact(AgentId id, std::string_view key) const {
  const auto place = std::find(keys_.begin(), keys_.end(), key);
  const auto thing = place == keys_.end() ? things_.end() : things_.find(id);
  if (thing == things_.end() || thing->second.facts.empty()) return Value::null();
  return thing->second.facts[place - keys_.begin()];
}

void Space::update(WorldState& world) {
  for (const AgentId id : world.progress.input->despawn) {
    if (!world.index.find(id)) watchers_.forget(id);
  }
  if (has_agents() && update_agents(world))
    wake_programs(world, [](const Program& program) { return program.watches_entities; });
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

// True if any has changed.
bool Space::update_agents(WorldState& world) {
  write_columns_now(world);
  bool any_changed = false;
  for (const AgentId id : world.progress.input->despawn) {
    const auto thing = things_.find(id);
    if (thing == things_.end() || world.index.find(id)) continue;
    thing->second.facts.clear();
    update_thing(world, id);
    any_changed = true;
  }
  world.for_each_agent([&](Location at) {
    const AgentId id = at.chunk->ids[at.row];
    std::vector<Value>& facts = things_[id].facts;
    facts.resize(slots_.size());
    bool changed = false;
    for (std::size_t key = 0; key < slots_.size(); ++key) {
      const Value& now = at.chunk->vars[slots_[key]][at.row];
      if (now.bits() == facts[key].bits()) continue;
      changed |= now != facts[key];
      facts[key] = now;
    }
    if (changed) update_thing(world, id);
    any_changed |= changed;
  });
  return any_changed;
}

// Whoever watches where it was, or where it is, may now get another answer.
void Space::update_thing(const WorldState& world, std::uint64_t id) {
  Thing& thing = things_[id];
  const Value& own = world.entities.get(id, position_key());
  const std::optional<Position3> point =
      finite_point(own.is_null() && !thing.facts.empty() ? thing.facts[0] : own);
  const bool was_placed = thing.handle != PointGrid::kNone;
  if (was_placed) watchers_.take_watchers_of(grid_[thing.handle].point, to_wake_);
  if (point) {
    watchers_.take_watchers_of(*point, to_wake_);
    was_placed ? grid_.move(thing.handle, *point) : void(thing.handle = grid_.add({*point, id}));
    return;
  }
  if (was_placed) grid_.remove(std::exchange(thing.handle, PointGrid::kNone));
  if (thing.facts.empty()) things_.erase(id);
}

void Space::fit_axes() {
  std::vector<Position3> points;
  points.reserve(grid_.size());
  for (const auto& thing : things_) {
    if (thing.second.handle != PointGrid::kNone) points.push_back(grid_[thing.second.handle].point);
  }
  grid_.lay_out(layout_for(points));
  size_when_fitted_ = grid_.size();
}

// Cells about as wide as a search's radius suit it best, however the things are bunched.
void Space::fit_cells_to(double typical_radius, TickNumber tick) {
  constexpr TickNumber kTicksBetweenRefits = 64;
  const double ratio = typical_radius / grid_.layout().cell_size;
  if (tick < next_refit_ || !std::isnormal(typical_radius) || (ratio > 0.25 && ratio < 2)) return;
  fit_axes();
  grid_.lay_out({typical_radius, grid_.layout().axes});
  next_refit_ = tick + kTicksBetweenRefits;
}

void Space::watch(WorldState& world) {
  constexpr std::size_t kMostSampledRadii = 63;
  std::array<double, kMostSampledRadii> radii{};
  std::size_t sampled = 0;
  for (JobOutput& output : world.progress.outputs) {
    for (const Mail::Search& search : output.mail.searches) {
      if (sampled < radii.size()) radii[sampled++] = search.radius;
      const Location at = world.index.find(search.agent);
      if (!at || !at.chunk->program().watches_space || at.chunk->awake.has(at.row)) continue;
      if (!watchers_.watch(search.agent, search.centre, search.radius, world.tick, grid_.layout()))
        at.chunk->wake(at.row);
    }
    output.mail.searches.clear();
  }
  if (sampled == 0) return;
  std::nth_element(radii.begin(), radii.begin() + sampled / 2, radii.begin() + sampled);
  fit_cells_to(radii[sampled / 2], world.tick);
}

const Value& WorldFacts::agent_fact(AgentId id, std::string_view key) const {
  return space->agent_fact(id, key);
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
