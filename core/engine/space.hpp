// The things of a world that have a position, for near() and the like.
//
// It is worked out from the entities and blackboards, and is not saved. It is brought up to date once a
// tick's changes have been applied, and stays the same while chunks run side by side. Only a world whose
// version can ask has one.
#pragma once

#include <vector>

#include "core/engine/space_watchers.hpp"
#include "core/engine/thing_index.hpp"
#include "core/engine/world_state.hpp"
#include "core/game/game_file.hpp"

namespace brainyard {

// What a thing carries for a fact: kUndecided if its bits alone do not say what it is.
inline std::uint64_t bits_to_carry(const Value& fact) {
  return !fact.is_boxed() || fact.shape() == Value::kLastingShape ? fact.bits() : kUndecided;
}

// As finite_point(), but the usual list in a column, which is always finite, needs no call.
[[gnu::always_inline]] inline std::optional<Position3> position_in(const Value& value) {
  const bool has_z = value.shape() == Value::list_shape(3);
  if (!has_z && value.shape() != Value::list_shape(2)) return finite_point(value);
  const std::uint64_t* const words = value.view_words();
  return Position3{std::bit_cast<double>(words[0]), std::bit_cast<double>(words[1]),
                   has_z ? std::bit_cast<double>(words[2]) : 0};
}

class Space {
 public:
  // Wakes every agent that watches space, since what they asked is not known.
  explicit Space(WorldState& world);

  const ThingIndex& things() const { return things_; }
  bool has_agents() const { return !slots_.empty(); }
  Slot position_slot() const { return position_slot_; }
  // Null unless the agent is a thing, and an entity of its id has a position.
  const Value* position_as_entity(const WorldFacts& world, AgentId id) const {
    if (also_entities_.empty()) return nullptr;
    const Value& position = world.entities.get(id, keys_.front(), position_slot_);
    return position.is_null() ? nullptr : &position;
  }
  // The position, or a key that the game file's `agents` lists, as it stood at the last update.
  const Value& agent_fact(AgentId id, std::string_view key, Slot slot) const {
    return agents_.get(id, key, slot);
  }
  // A thing carries the first few keys that `agents` lists, in Thing::facts.
  std::optional<std::size_t> carried_place_of(const BoundKey& key) const {
    for (std::size_t at = 0; at < carried_; ++at) {
      if (slots_[1 + at] == key.handle) return at;
    }
    return std::nullopt;
  }
  // As WorldFacts::entity.
  const Value& fact_of(const WorldFacts& world, const NearThing& thing, const BoundKey& key) const {
    const std::optional<std::size_t> at = carried_place_of(key);
    return at && thing.facts[*at] != kUndecided ? reinterpret_cast<const Value&>(thing.facts[*at])
                                                : world.entity(thing.id, key.text, key.handle);
  }

  void note_entity(EntityId id) { to_look_up_.push_back(id); }
  // Takes in what has changed, and wakes whoever could notice.
  void update(WorldState& world);
  // After the jobs: notes the places that sleeping agents asked about.
  void watch(WorldState& world);

 private:
  void drop_agent(AgentId id);
  void update_agents(WorldState& world);
  void update_agents_of(const Chunk& chunk, std::span<const Entities::Key> keys);
  void update_thing(const WorldState& world, std::uint64_t id);
  void watch_places(const WorldState& world, std::span<const Mail::Search> searches);
  void note_change_at(const Position3& point) {
    if (!watchers_.empty()) watchers_.take_watchers_of(point, tick_, to_wake_);
  }

  std::vector<std::string> keys_;  // The position's first.
  std::vector<Slot> slots_;        // By `keys_`. Empty unless agents are things.
  std::size_t carried_ = 0;
  Slot position_slot_;
  Entities agents_;  // Their facts.
  std::vector<AgentId> changed_agents_;
  ThingIndex things_;
  boost::unordered_flat_map<std::uint64_t, ThingIndex::Handle> handles_;  // By id.
  // By place in `agents_`, for those that have a position and are not entities too.
  std::vector<ThingIndex::Handle> agent_handles_;
  boost::unordered_flat_set<AgentId> also_entities_;
  SpaceWatchers watchers_;
  std::vector<std::uint64_t> to_look_up_;  // Changed things that `agent_handles_` does not lead to.
  std::vector<AgentId> to_wake_;
  TickNumber tick_ = 0;  // Of the last update.
  TickNumber next_refit_ = 0;
};

// These do nothing in a world whose version does not ask about space, or about a group's members.
void update_space(WorldState& world);
void wake_for_new_members(WorldState& world);

}  // namespace brainyard
