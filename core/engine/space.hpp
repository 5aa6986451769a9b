// The things of a world that have a position, for near() and the like.
//
// It is worked out from the entities and blackboards, and is not saved. It is brought up to date once a
// tick's changes have been applied, and stays the same while chunks run side by side. Only a world whose
// version can ask has one.
#pragma once

#include <vector>

#include "core/engine/point_grid.hpp"
#include "core/engine/space_watchers.hpp"
#include "core/engine/world_state.hpp"
#include "core/game/game_file.hpp"

namespace brainyard {

class Space {
 public:
  // Wakes every agent that watches space, since what they asked is not known.
  explicit Space(WorldState& world);

  const PointGrid& things() const { return grid_; }
  bool has_agents() const { return !slots_.empty(); }
  const Value& position_of_entity(const WorldFacts& world, EntityId id) const {
    return world.entities.get(id, keys_.front(), position_slot_);
  }
  // The position, or a key that the game file's `agents` lists, as it stood at the last update.
  const Value& agent_fact(AgentId id, std::string_view key, Slot slot) const {
    return agents_.get(id, key, slot);
  }

  void note_entity(EntityId id) { changed_entities_.push_back(id); }
  // Takes in what has changed, and wakes whoever could notice.
  void update(WorldState& world);
  // After the jobs: notes the places that sleeping agents asked about.
  void watch(WorldState& world);

 private:
  void update_agents(WorldState& world);
  void update_thing(const WorldState& world, std::uint64_t id);
  void fit_cells_to(double typical_radius, TickNumber tick);
  void fit_axes();

  std::vector<std::string> keys_;  // The position's first.
  std::vector<Slot> slots_;        // By `keys_`. Empty unless agents are things.
  Slot position_slot_;
  Entities agents_;  // Their facts.
  std::vector<AgentId> changed_agents_;
  boost::unordered_flat_map<std::uint64_t, PointGrid::Handle>
      handles_;  // Of the things that have a position.
  PointGrid grid_{PointGrid::Layout()};
  SpaceWatchers watchers_;
  std::vector<EntityId> changed_entities_;
  std::vector<AgentId> to_wake_;
  std::size_t size_when_fitted_ = 0;
  TickNumber next_refit_ = 0;
};

// These do nothing in a world whose version does not ask about space, or about a group's members.
void update_space(WorldState& world);
void wake_for_new_members(WorldState& world);

}  // namespace brainyard
