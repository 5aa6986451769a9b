#include "proto/protobuf/write_values.hpp"

#include <algorithm>

#include "proto/protobuf/writer.hpp"

namespace brainyard::protobuf {
namespace {

// write(at) gives the message's content. One of 128 bytes or more is moved along, to make room for its
// length.
template <class Write>
char* write_nested(char* at, Tag tag, const Write& write) {
  at[0] = key_of(tag, Wire::length_delimited);
  char* const end = write(at + 2);
  const auto size = static_cast<std::size_t>(end - at - 2);
  if (size < 0x80) return at[1] = static_cast<char>(size), end;
  const int more = protozero::length_of_varint(size) - 1;
  std::memmove(at + 2 + more, at + 2, size);
  protozero::add_varint_to_buffer(at + 1, size);
  return end + more;
}

// Half of all ids are above 2^63, so the field is chosen without a branch.
[[gnu::always_inline]] inline char* write_id_kind(char* at, std::uint64_t id) {
  using enum ValueField;
  static_assert(Tag(kUnsignedInteger).number == Tag(kInteger).number + 1);
  const bool fits_signed = id <= INT64_MAX;
  *at = static_cast<char>(key_of(kUnsignedInteger, Wire::varint) - (fits_signed << 3));
  return write_varint(at + 1, id << fits_signed);
}

char* write_number_kind(char* at, const Value& value) {
  using enum ValueField;
  if (const std::optional<std::uint64_t> id = value.to_unsigned()) return write_id_kind(at, *id);
  if (!value.is_integer()) return *at = key_of(kNumber, Wire::fixed64), store_at(at + 1, value.bits());
  *at = key_of(kInteger, Wire::varint);
  return write_varint(at + 1, protozero::encode_zigzag64(static_cast<std::int64_t>(value.as_integer())));
}

char* write_value_kind(char* at, const Value& value) {
  using enum ValueField;
  if (value.is_big_int() || value.is_number()) return write_number_kind(at, value);
  if (value.is_list()) {
    return write_nested(at, kList, [&](char* next) {
      for (const Value& item : value.as_list()) next = write_value(next, ValueListField::kItems, item);
      return next;
    });
  }
  if (value.is_string()) {
    const std::string_view text = value.as_string();
    *at = key_of(kText, Wire::length_delimited);
    return std::copy(text.begin(), text.end(), write_varint(at + 1, text.size()));
  }
  if (value.is_map()) {
    return write_nested(at, kMap, [&](char* next) {
      for (const MapEntry& entry : value.as_map())
        next = write_other_value(next, ValueMapField::kKeys, entry.key);
      for (const MapEntry& entry : value.as_map())
        next = write_value(next, ValueMapField::kValues, entry.value);
      return next;
    });
  }
  if (value.is_null()) return at;
  *at = key_of(kBoolean, Wire::varint);
  return write_varint(at + 1, value.is_true());
}

}  // namespace

char* write_other_value(char* at, Tag tag, const Value& value) {
  // An id or a position, whose lengths take one byte.
  if (value.is_view() && !value.is_map()) {
    char* end = at + 4;
    if (value.is_list()) {
      for (const Value& item : value.as_list()) end = write_value(end, ValueListField::kItems, item);
      at[2] = key_of(ValueField::kList, Wire::length_delimited);
      at[3] = static_cast<char>(end - at - 4);
    } else {
      end = write_id_kind(at + 2, *value.view_words());
    }
    at[0] = key_of(tag, Wire::length_delimited);
    at[1] = static_cast<char>(end - at - 2);
    return end;
  }
  return write_nested(at, tag, [&](char* content) { return write_value_kind(content, value); });
}

void append_unsendable(ByteBuffer& out, Tag tag, const Value& value) {
  std::string field;
  put_value(field, tag, value);
  out.append(field);
}

}  // namespace brainyard::protobuf
