// Writes the fields that need nothing of the engine, so that the C++ client can share this.
#pragma once

#include <cstdint>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <string_view>

namespace brainyard::protobuf {

// The number of a field of any message.
struct Tag {
  template <class Field>
  constexpr Tag(Field field) : number(static_cast<std::uint32_t>(field)) {}

  std::uint32_t number;
};

// These always write their field.
inline void put_uint64(std::string& out, Tag tag, std::uint64_t number) {
  protozero::pbf_writer(out).add_uint64(tag.number, number);
}
inline void put_double(std::string& out, Tag tag, double number) {
  protozero::pbf_writer(out).add_double(tag.number, number);
}

// What comes before `size` bytes of a message, text or packed list.
[[gnu::flatten]] inline void put_head(std::string& out, Tag tag, std::size_t size) {
  const auto wire = static_cast<std::uint32_t>(protozero::pbf_wire_type::length_delimited);
  protozero::add_varint_to_buffer(&out, tag.number << 3 | wire);
  protozero::add_varint_to_buffer(&out, size);
}
inline void put_bytes(std::string& out, Tag tag, std::string_view bytes) {
  put_head(out, tag, bytes.size());
  out += bytes;
}

// A message or packed list is whatever is appended between these two. Unlike protozero's nested writers, they
// keep an empty message: that is how null, an empty list and a ping are written.
struct Nested {
  std::size_t start;
  std::size_t length_bytes;
};

// Room is kept for the length of a message of about `expected` bytes. One that needs more or less is moved.
inline Nested begin_nested(std::string& out, Tag tag, std::size_t expected = 0) {
  put_head(out, tag, expected);
  return {out.size(), static_cast<std::size_t>(protozero::length_of_varint(expected))};
}

// Writes `size` as the message's length, which may be done again later.
inline void set_length(std::string& out, Nested& nested, std::size_t size) {
  char length[protozero::max_varint_length];
  const auto bytes = static_cast<std::size_t>(protozero::add_varint_to_buffer(length, size));
  const std::size_t first = nested.start - nested.length_bytes;
  if (bytes == 1 && nested.length_bytes == 1) {
    out[first] = length[0];
  } else {
    out.replace(first, nested.length_bytes, length, bytes);
  }
  nested = {first + bytes, bytes};
}

inline void end_nested(std::string& out, Nested nested) {
  set_length(out, nested, out.size() - nested.start);
}

template <class Write>
void put_nested(std::string& out, Tag tag, std::size_t expected, Write&& write) {
  const Nested nested = begin_nested(out, tag, expected);
  write();
  end_nested(out, nested);
}

template <class Write>
void put_nested(std::string& out, Tag tag, Write&& write) {
  put_nested(out, tag, 0, write);
}

}  // namespace brainyard::protobuf
