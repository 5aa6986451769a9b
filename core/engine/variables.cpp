#include "core/engine/variables.hpp"

namespace brainyard {
namespace {

std::uint64_t entry_footprint(std::string_view key, const Value& value) {
  constexpr std::uint64_t kEntryOverhead = 80;
  return value.is_null() ? 0 : kEntryOverhead + key.size() + value.footprint();
}

}  // namespace

const Value& Variables::get(std::string_view key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? Value::null() : found->second;
}

Variables::Outcome Variables::set(std::string_view key, const Value& value, std::uint64_t most_bytes) {
  ByteRoom room;
  return set(key, value, most_bytes, room);
}

Variables::Outcome Variables::set(std::string_view key, const Value& value, std::uint64_t most_bytes,
                                  ByteRoom& room) {
  const auto at = entries_.lower_bound(key);
  const bool present = at != entries_.end() && at->first == key;
  const Value& old = present ? at->second : Value::null();
  if (old.bits() == value.bits()) return Outcome::kUnchanged;

  const std::uint64_t bytes = bytes_ - cost(key, old) + cost(key, value);
  if (bytes > most_bytes && bytes > bytes_) return Outcome::kTooLarge;
  const std::uint64_t footprint = footprint_ - entry_footprint(key, old) + entry_footprint(key, value);
  if (!room.replace(footprint_, footprint)) return Outcome::kNoRoom;
  bytes_ = bytes;
  footprint_ = footprint;
  const Outcome outcome = old.is_boxed() && old == value ? Outcome::kUnchanged : Outcome::kChanged;
  if (value.is_null()) {
    entries_.erase(at);
  } else if (present) {
    at->second = value;
  } else {
    entries_.emplace_hint(at, key, value);
  }
  return outcome;
}

}  // namespace brainyard
