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
  Tag(Field field) : number(static_cast<std::uint32_t>(field)) {}

  std::uint32_t number;
};

// These always write their field.
inline void put_uint64(std::string& out, Tag tag, std::uint64_t number) {
  protozero::pbf_writer(out).add_uint64(tag.number, number);
}
inline void put_double(std::string& out, Tag tag, double number) {
  protozero::pbf_writer(out).add_double(tag.number, number);
}
inline void put_bytes(std::string& out, Tag tag, std::string_view bytes) {
  protozero::pbf_writer(out).add_bytes(tag.number, bytes.data(), bytes.size());
}

// What comes before `size` bytes of a message, text or packed list.
inline void put_head(std::string& out, Tag tag, std::size_t size) {
  const auto wire = static_cast<std::uint32_t>(protozero::pbf_wire_type::length_delimited);
  protozero::add_varint_to_buffer(&out, tag.number << 3 | wire);
  protozero::add_varint_to_buffer(&out, size);
}

// A message or packed list is whatever is appended between these two. Unlike protozero's nested writers, they
// keep an empty message: that is how null, an empty list and a ping are written.
inline std::size_t begin_nested(std::string& out, Tag tag) {
  put_head(out, tag, 0);
  return out.size();
}

// One byte was kept for the length, which is enough for most. A longer message is moved along.
inline void end_nested(std::string& out, std::size_t start) {
  char length[protozero::max_varint_length];
  const int bytes = protozero::add_varint_to_buffer(length, out.size() - start);
  out[start - 1] = length[0];
  if (bytes > 1) out.insert(start, length + 1, bytes - 1);
}

template <class Write>
void put_nested(std::string& out, Tag tag, Write&& write) {
  const std::size_t start = begin_nested(out, tag);
  write();
  end_nested(out, start);
}

}  // namespace brainyard::protobuf
