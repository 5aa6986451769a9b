// Reads Value messages.
#pragma once

#include <string_view>

#include "proto/messages/value_maker.hpp"
#include "proto/protobuf/reader.hpp"

namespace brainyard::protobuf {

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
  Value read(std::string_view bytes, std::uint64_t depth_left) {
    if (bytes.size() == 1 + sizeof(double) && bytes[0] == key_of(ValueField::kNumber, Wire::fixed64))
      return Value::number(load<double>(bytes.data() + 1));
    return read_other(bytes, depth_left);
  }
  Value read_other(std::string_view bytes, std::uint64_t depth_left);
  Value read_any(std::string_view bytes, std::uint64_t depth_left);
  Value read_list(std::string_view bytes, std::uint64_t depth_left);
  Value read_map(std::string_view bytes, std::uint64_t depth_left);
  [[noreturn]] void refuse_depth() const;
};

inline Value signed_value(std::uint64_t zigzag, ValueStore& store) {
  constexpr auto kLargestExact = static_cast<std::uint64_t>(2 * Value::kMaxExactInteger);
  if (zigzag > kLargestExact && zigzag % 2 == 0) return store.unsigned_integer(zigzag / 2);
  return Value::integer(protozero::decode_zigzag64(zigzag));
}

// One that owns its memory.
Value read_value(std::string_view bytes, std::uint64_t value_depth, DecodeBudget& budget);

}  // namespace brainyard::protobuf
