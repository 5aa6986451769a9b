// Appends Protobuf fields and frames to a string, through protozero.
#pragma once

#include <protozero/pbf_writer.hpp>
#include <string>
#include <string_view>

#include "core/value/value.hpp"
#include "proto/protobuf/fields.hpp"
#include "proto/protobuf/plain_fields.hpp"

namespace brainyard::protobuf {

// Invalid UTF-8, at which stock parsers refuse a whole message, becomes U+FFFD.
void put_text(std::string& out, Tag tag, std::string_view text);
void put_value(std::string& out, Tag tag, const Value& value);
void put_map(std::string& out, Tag tag, const Value& map);

// These leave out a default, as stock encoders do.
inline void put_nonzero(std::string& out, Tag tag, std::uint64_t number) {
  if (number != 0) put_uint64(out, tag, number);
}
inline void put_nonempty(std::string& out, Tag tag, std::string_view text) {
  if (!text.empty()) put_text(out, tag, text);
}

// A frame is whatever is appended between these two. Requests and replies both start with a ref and a world,
// whose name must be valid UTF-8.
std::size_t begin_frame(std::string& out, const Value& ref, std::string_view world);
void end_frame(std::string& out, std::size_t start);

}  // namespace brainyard::protobuf
