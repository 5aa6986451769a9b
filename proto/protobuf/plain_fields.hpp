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

}  // namespace brainyard::protobuf
