// Reads replies. Bytes that are no reply throw BadReply.
#pragma once

#include <deque>

#include "brainyard/client.hpp"
#include "clients/cpp/src/command_tables.hpp"
#include "clients/cpp/src/reply_fields.hpp"
#include "proto/protobuf/fields.hpp"

namespace brainyard::game {

// One frame. Its views point into `bytes`, and reading into it again reuses its memory.
struct ReplyPart {
  void read(std::string_view frame);

  std::string bytes;
  protobuf::ReplyField op = {};
  std::uint64_t ref = 0;
  std::string_view world;
  bool more = false;
  std::string_view body;

  // Of `opened`, `commands` and `exported`.
  std::uint64_t tick = 0;
  double time = 0;
  std::uint64_t epoch = 0;
  bool bulk_forms = false;
  std::uint64_t durable = 0;
  std::string_view version;

  // Of `commands`.
  std::vector<std::string_view> names;
  CommandTables commands;
  std::vector<Notice> errors;
  std::uint64_t errors_left_out = 0;

  // Of `error`.
  Notice refusal;
  std::string address;

  World::Brains brains;
  std::vector<ListedAgent> listed;
};

// A whole reply, which is nearly always of one part.
class Reply {
 public:
  // True once it is whole. The next frame then starts another reply.
  bool add(std::string_view frame);
  void clear() { size_ = 0; }

  std::size_t size() const { return size_; }
  ReplyPart& operator[](std::size_t index) { return parts_[index]; }

 private:
  std::deque<ReplyPart> parts_;
  std::size_t size_ = 0;
};

constexpr std::size_t kLengthBytes = 4;

// From the first kLengthBytes of a frame.
inline std::size_t frame_length(std::string_view bytes) {
  std::size_t length = 0;
  for (const char byte : bytes.substr(0, kLengthBytes))
    length = length << 8 | static_cast<unsigned char>(byte);
  return length;
}

}  // namespace brainyard::game
