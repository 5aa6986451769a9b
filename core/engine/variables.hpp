// Variables kept by name: a world's, a group's, and those of an agent or entity that have no column.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/engine/byte_room.hpp"
#include "core/value/value.hpp"

namespace brainyard {

class Variables {
 public:
  enum class Outcome : std::uint8_t { kUnchanged, kChanged, kTooLarge, kNoRoom };
  static bool refused(Outcome outcome) { return outcome >= Outcome::kTooLarge; }

  // What one entry adds to bytes().
  static std::uint64_t cost(std::string_view key, const Value& value) {
    return value.is_null() ? 0 : key.size() + sizeof(Value) + value.bytes();
  }

  const Value& get(std::string_view key) const;
  // Null removes the key. A write that would take bytes() up past `most_bytes`, or the world past its room,
  // changes nothing.
  Outcome set(std::string_view key, const Value& value, std::uint64_t most_bytes, ByteRoom& room);
  Outcome set(std::string_view key, const Value& value, std::uint64_t most_bytes = UINT64_MAX);

  std::uint64_t bytes() const { return bytes_; }
  // As Value::footprint.
  std::uint64_t footprint() const { return footprint_; }
  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::map<std::string, Value, std::less<>> entries_;
  std::uint64_t bytes_ = 0;
  std::uint64_t footprint_ = 0;
};

}  // namespace brainyard
