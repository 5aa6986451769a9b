// What agents can see of their world. It stays the same while chunks run side by side.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/engine/entities.hpp"
#include "core/engine/library.hpp"
#include "core/engine/variables.hpp"
#include "core/value/ids.hpp"

namespace brainyard {

class Space;
class WorldProbe;

// Lasts while it has members.
struct Group {
  std::string name;
  Variables vars;
  std::set<AgentId> members;
  bool changed = false;  // Since its members were last woken.
  bool members_changed = false;
};

struct WorldFacts {
  // Keys that the version does not name get slots too when they come in bulk, so that perception which
  // no brain reads stays cheap. The bound keeps names that come and go from adding columns for ever.
  static constexpr std::size_t kMostExtraKeys = 64;

  std::size_t slot_count() const { return library->keys.size() + extra_keys.size(); }
  Slot find_slot(std::string_view key) const;
  const std::string& key_of(Slot slot) const {
    return slot < library->keys.size() ? library->keys[slot] : extra_keys[slot - library->keys.size()];
  }
  const Value& shared_at(Slot slot) const {
    return slot < shared_slots.size() ? shared_slots[slot] : Value::null();
  }
  void share_at(Slot slot, const Value& value) {
    if (shared_slots.size() <= slot) shared_slots.resize(slot + 1);
    shared_slots[slot] = value;
  }
  const Value& entity(EntityId id, std::string_view key, Slot slot = kNoSlot) const {
    const Value& fact = entities.get(id, key, slot);
    return space && fact.is_null() ? agent_fact(id, key, slot) : fact;
  }
  const Value& agent_fact(AgentId id, std::string_view key, Slot slot) const;  // Needs `space`.

  std::shared_ptr<const Library> library;
  TickNumber tick = 0;
  Micros now = 0;
  std::optional<AgentId> traced;
  std::shared_ptr<WorldProbe> probe;
  NameTable extra_keys;
  Variables shared;
  std::vector<Value> shared_slots;  // A copy of `shared` by the version's slots, up to the last that is set.
  Entities entities;
  std::shared_ptr<Space> space;  // Null unless the version uses it.
  // Set by a job in which scripts' own state filled a Lua VM. It ends the round: see share_jobs().
  mutable std::atomic<bool> vm_was_filled = false;
};

}  // namespace brainyard
