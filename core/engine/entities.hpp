// A world's entities, with a column for each common key, laid out so that compiled Lua can read them.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/engine/variables.hpp"
#include "core/engine/view_words.hpp"
#include "core/value/ids.hpp"
#include "core/value/name_table.hpp"

namespace brainyard {

class Entities {
 public:
  // Valid until an entity is erased.
  using Place = std::uint32_t;

  static constexpr Place kNowhere = UINT32_MAX;
  static constexpr std::uint64_t kEmptyFootprint = 128;

  struct Key {
    std::string_view name;
    std::optional<std::uint32_t> column;
  };
  struct Fact {
    std::string_view key;
    const Value* value;
  };
  struct Shortcut {
    EntityId id = 0;
    Place place = kNowhere;
  };
  // A table that finds nearly every entity with no search: it is in the entry that its id hashes to, or the
  // next, unless both were taken. runtime/blackboard.lua reads it too.
  struct Shortcuts {
    std::size_t first_for(EntityId id) const { return id * 0x9E3779B97F4A7C15 >> shift; }
    Place find(EntityId id) const {
      const Shortcut* const two = entries + first_for(id);
      // With no branch, since which of the two it is cannot be predicted.
      return (two[0].place | -Place{two[0].id != id}) & (two[1].place | -Place{two[1].id != id});
    }

    const Shortcut* entries;
    unsigned shift;
  };

  // All their facts, in the form that is quickest to copy.
  struct Copy {
    std::size_t bytes() const { return (1 + columns.size()) * ids.size() * sizeof(Value); }
    std::vector<std::pair<EntityId, Place>> by_id() const;
    // Replaces `facts` with one entity's, by key.
    void list(Place place, std::vector<Fact>& facts) const;

    std::vector<EntityId> ids;  // By place.
    std::vector<std::string> keys;
    std::vector<std::vector<Value>> columns;  // One for each key.
    std::unordered_map<Place, Variables> others;
  };

  Copy copy() const;
  std::size_t size() const { return records_.size(); }
  std::optional<Place> find(EntityId id) const {
    const Place place = shortcuts().find(id);
    return place != kNowhere ? place : without_shortcut_.empty() ? std::nullopt : search(id);
  }
  // With the key's slot, if the version has one for it.
  const Value& get(EntityId id, std::string_view key, std::uint32_t slot = UINT32_MAX) const {
    const std::optional<Place> place = find(id);
    if (!place) return Value::null();
    const Value* const column = column_at(slot);
    return column && (!column[*place].is_null() || columns_.size() < kMostColumns) ? column[*place]
                                                                                   : get_by_name(*place, key);
  }
  EntityId id_at(Place place) const { return records_[place].id; }  // Places run from 0 to size().

  Place find_or_add(EntityId id);
  bool erase(EntityId id);
  // For set(). The name must outlive it.
  Key key(std::string_view name);
  // As Variables::set.
  Variables::Outcome set(Place place, const Key& key, const Value& value, std::uint64_t most_bytes,
                         ByteRoom& room);
  Variables::Outcome set(Place place, const Key& key, const Value& value,
                         std::uint64_t most_bytes = UINT64_MAX);
  // As Value::footprint. An entity with no facts has kEmptyFootprint.
  std::uint64_t footprint(Place place) const;

  // Brings columns_by_slot() up to date, for a version's keys.
  void bind(const NameTable& slots);
  bool needs_binding() const { return needs_binding_; }
  // Each is indexed by Place. A null may mean that the key has no column, so ask get() then.
  const Value* const* columns_by_slot() const { return by_slot_.data(); }
  const Value* column_at(std::uint32_t slot) const {
    return slot < by_slot_.size() ? by_slot_[slot] : nullptr;
  }
  Shortcuts shortcuts() const { return {shortcuts_.empty() ? kNoShortcuts : shortcuts_.data(), shift_}; }

 private:
  // Names that come and go must not add columns for ever. Later ones are kept entity by entity.
  static constexpr std::size_t kMostColumns = 64;

  static const Shortcut kNoShortcuts[3];

  struct Record {
    EntityId id = 0;
    std::uint64_t column_bytes = 0;
    Variables others;
  };

  std::optional<Place> search(EntityId id) const;
  const Value& get_by_name(Place place, std::string_view key) const;
  void grow();
  void list(Place place);
  void unlist(EntityId id);

  std::vector<Shortcut> shortcuts_;
  unsigned shift_ = 63;
  boost::unordered_flat_map<EntityId, Place> without_shortcut_;
  std::vector<Record> records_;
  NameTable column_keys_;
  std::vector<std::vector<Value>> columns_;
  std::vector<ViewWords> words_;  // One for each column.
  std::vector<Value> nulls_;      // As long as each column.
  std::vector<const Value*> by_slot_;
  bool needs_binding_ = false;
};

}  // namespace brainyard
