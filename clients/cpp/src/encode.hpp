// Appends Protobuf fields to a string, and checks that the game's text and values can be sent.
#pragma once

#include <protozero/pbf_writer.hpp>
#include <string>
#include <string_view>

#include "brainyard/value.hpp"
#include "clients/cpp/src/block.hpp"
#include "proto/protobuf/fields.hpp"
#include "proto/protobuf/varint.hpp"

namespace brainyard::game {

// These throw std::invalid_argument. `what` names the text in the message.
void check_text(std::string_view text, std::string_view what);
void check_value(const Value& value);
void check_inner_value(const Value& value);  // One that will lie in a map.

using protobuf::put_bytes;
using protobuf::put_double;
using protobuf::put_head;
using protobuf::put_nested;
using protobuf::put_uint64;

void write_value(std::string& out, protobuf::Tag field, const Value& value);

// Roughly, with the value itself.
std::size_t bytes_held_by(const Value& value);

struct TickChanges {
  std::string fields;  // Of a Changes message.
  std::vector<Block> blocks = {};
};

struct TickToSend {
  std::uint64_t number = 0;
  double time = 0;
  TickChanges changes;
  std::string version = {};
};

// The `hello` and `tick` fields of a Request.
void write_hello(std::string& out, std::string_view token);
void write_tick(std::string& out, const TickToSend& tick, std::uint64_t ack, bool bulk_forms);

}  // namespace brainyard::game
