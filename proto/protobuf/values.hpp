// Reads Value messages.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "proto/messages/value_maker.hpp"
#include "proto/protobuf/reader.hpp"

namespace brainyard::protobuf {

inline Value signed_value(std::uint64_t zigzag, ValueStore& store) {
  constexpr auto kLargestExact = static_cast<std::uint64_t>(2 * Value::kMaxExactInteger);
  if (zigzag > kLargestExact && zigzag % 2 == 0) return store.unsigned_integer(zigzag / 2);
  return Value::integer(protozero::decode_zigzag64(zigzag));
}

// What it gives may be a view into the maker's store. Faults throw a DecodeError.
class ValueReader {
 public:
  ValueReader(ValueMaker& values_maker, std::uint64_t value_depth)
      : maker(values_maker), depth_limit(value_depth) {}

  Value read(std::string_view bytes) { return read(bytes, depth_limit); }
  // For a list or map that was put together from columns.
  void check_depth(const Value& value) const {
    if (value.depth() > depth_limit) refuse_depth();
  }

  ValueMaker& maker;
  const std::uint64_t depth_limit;

 private:
  // A map's keys all come before its values, so maps with the same keys start with the same bytes.
  struct LastMap {
    std::string_view key_bytes;  // Empty unless they spell `keys`.
    std::uint64_t price = 0;     // Of those, from the budget.
    RecentKeys keys;
    std::array<Value, RecentKeys::kMost> values;
  };
  static constexpr std::size_t kLevelsRemembered = 3;

  Value read(std::string_view bytes, std::uint64_t depth_left) {
    if (bytes.size() == 1 + sizeof(double) && bytes[0] == key_of(ValueField::kNumber, Wire::fixed64))
      return Value::number(load<double>(bytes.data() + 1));
    std::string_view rest = bytes;
    std::uint64_t number = 0;
    if (take_varint(rest, ValueField::kInteger, number)) {
      if (rest.empty()) return signed_value(number, maker.store);
    } else if (take_varint(rest, ValueField::kUnsignedInteger, number) && rest.empty()) {
      return maker.store.unsigned_integer(number);
    }
    return read_other(bytes, depth_left);
  }
  Value read_other(std::string_view bytes, std::uint64_t depth_left);
  Value read_any(std::string_view bytes, std::uint64_t depth_left);
  Value read_list(std::string_view bytes, std::uint64_t depth_left);
  Value read_map(std::string_view bytes, std::uint64_t depth_left);
  Value read_like_last(std::string_view bytes, std::uint64_t depth_left, LastMap& last);
  Value read_new_map(std::string_view bytes, std::uint64_t depth_left);
  [[noreturn]] void refuse_depth() const;

  std::array<std::unique_ptr<LastMap>, kLevelsRemembered + 1> last_maps_;  // By how deep they are nested.
};

// One that owns its memory.
Value read_value(std::string_view bytes, std::uint64_t value_depth, DecodeBudget& budget);

}  // namespace brainyard::protobuf
