#include "core/engine/entities.hpp"

#include <algorithm>

namespace brainyard {
namespace {

constexpr std::size_t kFewestEntityPlaces = 8;

constexpr std::size_t kShortcutsAPlace = 4;

std::uint64_t fact_footprint(const Value& value) {
  return value.is_null() ? 0 : sizeof value + value.footprint();
}

}  // namespace

const Entities::Shortcut Entities::kNoShortcuts[3] = {};

std::optional<Entities::Place> Entities::search(EntityId id) const {
  const auto found = without_shortcut_.find(id);
  return found == without_shortcut_.end() ? std::nullopt : std::optional(found->second);
}

const Value& Entities::get_by_name(Place place, std::string_view key) const {
  const std::optional<std::uint32_t> column = column_keys_.find(key);
  return column ? columns_[*column][place] : records_[place].others.get(key);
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
  if (const std::optional<Place> known = find(id)) return *known;
  const auto place = static_cast<Place>(size());
  if (place == nulls_.size()) grow();
  records_.push_back({id});
  list(place);
  return place;
}

// The last entity fills the gap.
bool Entities::erase(EntityId id) {
  const std::optional<Place> place = find(id);
  if (!place) return false;
  const std::size_t last = size() - 1;
  unlist(id);
  unlist(records_[last].id);
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    words_[column].put(columns_[column], *place, columns_[column][last]);
    columns_[column][last] = {};
  }
  std::swap(records_[*place], records_[last]);
  records_.pop_back();
  if (*place != last) list(*place);
  return true;
}

Entities::Key Entities::key(std::string_view name) {
  if (columns_.size() == kMostColumns) return {name, column_keys_.find(name)};
  const std::uint32_t column = column_keys_.intern(name);
  if (column == columns_.size()) {
    words_.emplace_back();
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
  if (held.is_view() && held.shape() == value.shape())
    return overwrite_view(held, value) ? Outcome::kChanged : Outcome::kUnchanged;
  if (held.bits() == value.bits()) return Outcome::kUnchanged;
  if (held.is_number() && value.is_number()) {
    held = value;
    return Outcome::kChanged;
  }
  const std::uint64_t before = Variables::cost(key.name, held), after = Variables::cost(key.name, value);
  if (after != before || value.is_boxed() || held.is_boxed()) {
    const std::uint64_t bytes = record.column_bytes - before + after;
    if (after > before && bytes + record.others.bytes() > most_bytes) return Outcome::kTooLarge;
    if (!room.replace(fact_footprint(held), fact_footprint(value))) return Outcome::kNoRoom;
    record.column_bytes = bytes;
  }
  const bool same = held.is_boxed() && held == value;
  words_[*key.column].put(columns_[*key.column], place, value);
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
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    ViewWords longer = words_[column].copy(nulls_.size(), words_[column].width());
    columns_[column].resize(nulls_.size());
    longer.adopt(columns_[column]);
    words_[column] = std::move(longer);
  }
  shortcuts_.assign(kShortcutsAPlace * nulls_.size() + 1, {});
  shift_ = 64 - std::countr_zero(kShortcutsAPlace * nulls_.size());
  without_shortcut_.clear();
  for (Place place = 0; place < size(); ++place) list(place);
  needs_binding_ = true;
}

void Entities::list(Place place) {
  const EntityId id = records_[place].id;
  Shortcut* const two = &shortcuts_[shortcuts().first_for(id)];
  if (Shortcut& entry = two[two[0].place != kNowhere]; entry.place == kNowhere) {
    entry = {id, place};
  } else {
    without_shortcut_.emplace(id, place);
  }
}

void Entities::unlist(EntityId id) {
  for (Shortcut& entry : std::span(shortcuts_).subspan(shortcuts().first_for(id), 2)) {
    if (entry.id == id) entry = {};
  }
  without_shortcut_.erase(id);
}

}  // namespace brainyard
