// A world's entities, with a column for each common key, laid out so that compiled Lua can read them.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/engine/variables.hpp"
#include "core/value/ids.hpp"
#include "core/value/name_table.hpp"

namespace brainyard {

class Entities {
 public:
  // Valid until an entity is erased.
  using Place = std::uint32_t;

  static constexpr std::uint64_t kEmptyFootprint = 128;

  struct Key {
    std::string_view name;
    std::optional<std::uint32_t> column;
  };
  struct Fact {
    std::string_view key;
    const Value* value;
  };
  // Finds an entity by the low bits of its id. Of entities that share those bits, only one has a shortcut.
  struct Shortcut {
    double id = Value().as_number();  // NaN while it is free.
    Place place = 0;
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
  std::optional<Place> find(EntityId id) const;
  const Value& get(EntityId id, std::string_view key) const;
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
  // A power of two of them, or none.
  std::span<const Shortcut> shortcuts() const { return shortcuts_; }

 private:
  // Names that come and go must not add columns for ever. Later ones are kept entity by entity.
  static constexpr std::size_t kMostColumns = 64;

  struct Record {
    EntityId id = 0;
    std::uint64_t column_bytes = 0;
    Variables others;
  };

  void grow();
  void claim_shortcut(Place place);
  void free_shortcut(EntityId id);

  std::unordered_map<EntityId, Place> places_;
  std::vector<Shortcut> shortcuts_;
  std::vector<Record> records_;
  NameTable column_keys_;
  std::vector<std::vector<Value>> columns_;
  std::vector<Value> nulls_;  // As long as each column.
  std::vector<const Value*> by_slot_;
  bool needs_binding_ = false;
};

}  // namespace brainyard
