// Writes Value messages through a bare pointer, for the arguments of commands.
#pragma once

#include <cmath>

#include "core/value/value.hpp"
#include "proto/messages/byte_buffer.hpp"
#include "proto/protobuf/fields.hpp"
#include "proto/protobuf/varint.hpp"

namespace brainyard::protobuf {

// The most that a value's field takes, with the bytes after it that writing may touch.
inline std::uint64_t most_bytes_of(const Value& value) { return 32 + 2 * value.bytes(); }

char* write_other_value(char* at, Tag tag, const Value& value);

// The same bytes as put_value gives, for a sendable value. Gives where they end.
[[gnu::always_inline]] inline char* write_value(char* at, Tag tag, const Value& value) {
  constexpr double kSmall = 1 << 20;
  if (!(std::fabs(value.as_number()) < kSmall)) return write_other_value(at, tag, value);
  // Whether a coordinate is whole cannot be predicted, so both forms are worked out, and a mask picks one.
  const auto integer = static_cast<std::int32_t>(value.as_number());
  const std::uint64_t whole =
      0 - std::uint64_t{std::bit_cast<std::uint64_t>(static_cast<double>(integer)) == value.bits()};
  const auto pick = [whole](std::uint64_t if_whole, std::uint64_t otherwise) {
    return otherwise ^ ((if_whole ^ otherwise) & whole);
  };
  const std::uint64_t zigzag = protozero::encode_zigzag32(integer);
  const std::uint64_t second = zigzag >= 1 << 7, third = zigzag >= 1 << 14;
  const std::uint64_t varint =
      (zigzag & 0x7F) | second << 7 | (zigzag << 1 & 0x7F00) | third << 15 | (zigzag << 2 & 0x7F0000);
  const std::uint64_t size = pick(2 + second + third, 1 + sizeof(double));
  at[0] = key_of(tag, Wire::length_delimited);
  at[1] = static_cast<char>(size);
  at[2] = static_cast<char>(
      pick(key_of(ValueField::kInteger, Wire::varint), key_of(ValueField::kNumber, Wire::fixed64)));
  store_at(at + 3, pick(varint, value.bits()));
  return at + 2 + size;
}

void append_unsendable(ByteBuffer& out, Tag tag, const Value& value);

[[gnu::always_inline]] inline void append_value(ByteBuffer& out, Tag tag, const Value& value) {
  if (value.is_counted() && !value.is_sendable()) return append_unsendable(out, tag, value);
  out.filled_to(write_value(out.make_room(most_bytes_of(value)), tag, value));
}

}  // namespace brainyard::protobuf
