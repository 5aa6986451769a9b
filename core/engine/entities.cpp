#include "core/engine/entities.hpp"

#include <algorithm>

namespace brainyard {
namespace {

constexpr std::size_t kFewestEntityPlaces = 8;

// A larger one could be mistaken for its neighbour, as a double.
bool can_have_shortcut(EntityId id) { return id < Value::kMaxExactInteger; }

bool leads_to(const Entities::Shortcut& shortcut, EntityId id) {
  return can_have_shortcut(id) && shortcut.id == static_cast<double>(id);
}

std::uint64_t fact_footprint(const Value& value) {
  return value.is_null() ? 0 : sizeof value + value.footprint();
}

}  // namespace

std::optional<Entities::Place> Entities::find(EntityId id) const {
  if (records_.empty()) return std::nullopt;
  if (const Shortcut& shortcut = shortcuts_[id & (shortcuts_.size() - 1)]; leads_to(shortcut, id))
    return shortcut.place;
  const auto found = places_.find(id);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

const Value& Entities::get(EntityId id, std::string_view key) const {
  const std::optional<Place> place = find(id);
  if (!place) return Value::null();
  const std::optional<std::uint32_t> column = column_keys_.find(key);
  return column ? columns_[*column][*place] : records_[*place].others.get(key);
}

std::vector<std::pair<EntityId, Entities::Place>> Entities::Copy::by_id() const {
  std::vector<std::pair<EntityId, Place>> order;
  order.reserve(ids.size());
  for (const EntityId id : ids) order.emplace_back(id, order.size());
  std::sort(order.begin(), order.end());
  return order;
}

void Entities::Copy::list(Place place, std::vector<Fact>& facts) const {
  facts.clear();
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const Value& value = columns[column][place];
    if (!value.is_null()) facts.push_back({keys[column], &value});
  }
  if (const auto found = others.find(place); found != others.end()) {
    for (const auto& other : found->second) facts.push_back({other.first, &other.second});
  }
  std::sort(facts.begin(), facts.end(), [](const Fact& a, const Fact& b) { return a.key < b.key; });
}

Entities::Copy Entities::copy() const {
  Copy copy{.keys = column_keys_.names()};
  copy.ids.reserve(size());
  for (const Record& record : records_) {
    if (!record.others.empty()) copy.others.emplace(copy.ids.size(), record.others);
    copy.ids.push_back(record.id);
  }
  for (const std::vector<Value>& column : columns_)
    copy.columns.emplace_back(column.begin(), column.begin() + static_cast<std::ptrdiff_t>(size()));
  return copy;
}

Entities::Place Entities::find_or_add(EntityId id) {
  const Place place = find(id).value_or(static_cast<Place>(size()));
  if (place == size()) {
    if (place == nulls_.size()) grow();
    records_.push_back({id});
    places_.emplace(id, place);
  }
  claim_shortcut(place);
  return place;
}

// The last entity fills the gap.
bool Entities::erase(EntityId id) {
  const std::optional<Place> place = find(id);
  if (!place) return false;
  const std::size_t last = size() - 1;
  free_shortcut(id);
  free_shortcut(records_[last].id);
  for (std::vector<Value>& column : columns_) {
    std::swap(column[*place], column[last]);
    column[last] = {};
  }
  std::swap(records_[*place], records_[last]);
  records_.pop_back();
  places_.erase(id);
  if (*place != last) {
    places_[records_[*place].id] = *place;
    claim_shortcut(*place);
  }
  return true;
}

Entities::Key Entities::key(std::string_view name) {
  if (columns_.size() == kMostColumns) return {name, column_keys_.find(name)};
  const std::uint32_t column = column_keys_.intern(name);
  if (column == columns_.size()) {
    columns_.push_back(nulls_);
    needs_binding_ = true;
  }
  return {name, column};
}

std::uint64_t Entities::footprint(Place place) const {
  std::uint64_t bytes = kEmptyFootprint + records_[place].others.footprint();
  for (const std::vector<Value>& column : columns_) bytes += fact_footprint(column[place]);
  return bytes;
}

Variables::Outcome Entities::set(Place place, const Key& key, const Value& value, std::uint64_t most_bytes) {
  ByteRoom room;
  return set(place, key, value, most_bytes, room);
}

Variables::Outcome Entities::set(Place place, const Key& key, const Value& value, std::uint64_t most_bytes,
                                 ByteRoom& room) {
  using Outcome = Variables::Outcome;
  Record& record = records_[place];
  if (!key.column)
    return record.others.set(key.name, value, most_bytes - std::min(record.column_bytes, most_bytes), room);
  Value& held = columns_[*key.column][place];
  const std::uint64_t before = Variables::cost(key.name, held), after = Variables::cost(key.name, value);
  if (after != before || value.is_boxed() || held.is_boxed()) {
    const std::uint64_t bytes = record.column_bytes - before + after;
    if (after > before && bytes + record.others.bytes() > most_bytes) return Outcome::kTooLarge;
    if (!room.replace(fact_footprint(held), fact_footprint(value))) return Outcome::kNoRoom;
    record.column_bytes = bytes;
  }
  const bool same = held.is_boxed() ? held == value : held.bits() == value.bits();
  held = value;
  return same ? Outcome::kUnchanged : Outcome::kChanged;
}

void Entities::bind(const NameTable& slots) {
  needs_binding_ = false;
  if (nulls_.empty()) return;
  by_slot_.assign(slots.size(), nulls_.data());
  for (std::uint32_t column = 0; column < columns_.size(); ++column) {
    if (const auto slot = slots.find(column_keys_[column])) by_slot_[*slot] = columns_[column].data();
  }
}

void Entities::grow() {
  nulls_.resize(std::max(2 * nulls_.size(), kFewestEntityPlaces));
  for (std::vector<Value>& column : columns_) column.resize(nulls_.size());
  shortcuts_.assign(2 * nulls_.size(), {});
  for (Place place = 0; place < size(); ++place) claim_shortcut(place);
  needs_binding_ = true;
}

void Entities::claim_shortcut(Place place) {
  const EntityId id = records_[place].id;
  Shortcut& shortcut = shortcuts_[id & (shortcuts_.size() - 1)];
  if (__builtin_isnan(shortcut.id) && can_have_shortcut(id)) shortcut = {static_cast<double>(id), place};
}

void Entities::free_shortcut(EntityId id) {
  Shortcut& shortcut = shortcuts_[id & (shortcuts_.size() - 1)];
  if (leads_to(shortcut, id)) shortcut = {};
}

}  // namespace brainyard
