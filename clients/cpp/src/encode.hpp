// Appends Protobuf fields to a string, and checks that the game's text and values can be sent.
#pragma once

#include <protozero/pbf_writer.hpp>
#include <string>
#include <string_view>

#include "brainyard/value.hpp"
#include "proto/protobuf/fields.hpp"
#include "proto/protobuf/plain_fields.hpp"

namespace brainyard::game {

// These throw std::invalid_argument. `what` names the text in the message.
void check_text(std::string_view text, std::string_view what);
void check_value(const Value& value);

using protobuf::put_bytes;
using protobuf::put_double;
using protobuf::put_uint64;

// What comes before `size` bytes of a message, text or packed list.
void write_head(std::string& out, protobuf::Tag field, std::size_t size);

// A message of whatever write() appends, even nothing. It is moved along if it is over 127 bytes long.
template <class Write>
void write_message(std::string& out, protobuf::Tag field, Write&& write) {
  write_head(out, field, 0);
  const std::size_t start = out.size();
  write();
  char length[protozero::max_varint_length];
  const int bytes = protozero::add_varint_to_buffer(length, out.size() - start);
  out[start - 1] = length[0];
  if (bytes > 1) out.insert(start, length + 1, bytes - 1);
}

void write_value(std::string& out, protobuf::Tag field, const Value& value);

struct TickToSend {
  std::uint64_t number = 0;
  double time = 0;
  std::string changes;  // A Changes message.
  std::string version = {};
};

// The `hello` and `tick` fields of a Request.
void write_hello(std::string& out, std::string_view token);
void write_tick(std::string& out, const TickToSend& tick, std::uint64_t ack);

}  // namespace brainyard::game
