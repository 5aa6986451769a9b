// Varints for inner loops. protozero's take a branch for each byte, which is slow for 64-bit ids.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "proto/protobuf/plain_fields.hpp"

namespace brainyard::protobuf {

static_assert(std::endian::native == std::endian::little, "packed numbers are copied as they are");

using Wire = protozero::pbf_wire_type;

constexpr std::size_t kLongestVarint = protozero::max_varint_length;
constexpr std::uint64_t kMoreBits = 0x8080808080808080;

// The byte that starts a field, for field numbers up to 15.
constexpr char key_of(Tag field, Wire wire) {
  return static_cast<char>(field.number << 3 | static_cast<std::uint32_t>(wire));
}

template <class Number>
Number load(const char* at) {
  Number number;
  std::memcpy(&number, at, sizeof number);
  return number;
}

template <class Number>
char* store_at(char* at, Number number) {
  std::memcpy(at, &number, sizeof number);
  return at + sizeof number;
}

inline std::size_t count_varints(std::string_view packed) {
  std::size_t count = 0, at = 0;
  for (; at + 8 <= packed.size(); at += 8)
    count += ((~load<std::uint64_t>(packed.data() + at) & kMoreBits) >> 7) * 0x0101010101010101 >> 56;
  for (; at < packed.size(); ++at) count += (packed[at] & 0x80) == 0;
  return count;
}

// The low seven bits of each byte, side by side.
inline std::uint64_t join_sevens(std::uint64_t word) {
  word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
  word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
  return (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4;
}

inline std::uint64_t spread_sevens(std::uint64_t number) {
  number = (number & 0x000000000FFFFFFF) | (number & 0x00FFFFFFF0000000) << 4;
  number = (number & 0x00003FFF00003FFF) | (number & 0x0FFFC0000FFFC000) << 2;
  return (number & 0x007F007F007F007F) | (number & 0x3F803F803F803F80) << 1;
}

// Gives its length, or 0 if it is cut short or too long. `size` is at least 1.
[[gnu::always_inline]] inline std::size_t read_varint(const char* at, std::size_t size,
                                                      std::uint64_t& number) {
  const auto byte = [at](std::size_t index) -> std::uint64_t {
    return static_cast<unsigned char>(at[index]);
  };
  if (byte(0) < 0x80) return number = byte(0), 1;
  if (size >= 2 && byte(1) < 0x80) return number = (byte(0) & 0x7F) | byte(1) << 7, 2;
  if (size > 8 && (~load<std::uint64_t>(at) & kMoreBits) == 0) {
    const std::size_t last = 8 + (byte(8) >> 7);
    if (last >= size || byte(last) >= 0x80) return 0;
    number = join_sevens(load<std::uint64_t>(at)) | (byte(8) & 0x7F) << 56 | (byte(last) & last) << 63;
    return last + 1;
  }
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < size; ++index) {
    sum |= (byte(index) & 0x7F) << 7 * index;
    if (byte(index) < 0x80) return number = sum, index + 1;
  }
  return 0;
}

// Gives where it ends. It may touch kLongestVarint bytes.
[[gnu::always_inline]] inline char* write_varint(char* at, std::uint64_t number) {
  if (number < 0x80) return *at = static_cast<char>(number), at + 1;
  if (number < 1 << 21) {
    const bool three = number >= 1 << 14;
    store_at(at, static_cast<std::uint32_t>((number & 0x7F) | (number << 1 & 0x7F00) |
                                            (number << 2 & 0x7F0000) | (three ? 0x8080 : 0x80)));
    return at + 2 + three;
  }
  if (number >> 56 != 0) {
    store_at(store_at(at, spread_sevens(number) | kMoreBits),
             static_cast<std::uint16_t>(0x100 | number >> 56));
    return at + 9 + (number >> 63);
  }
  const auto size = static_cast<std::size_t>(std::bit_width(number) + 6) / 7;
  store_at(at, spread_sevens(number) | kMoreBits >> 8 * (9 - size));
  return at + size;
}

}  // namespace brainyard::protobuf
