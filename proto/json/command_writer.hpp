// Writes commands by hand, escaping each name once for a whole reply. docs/contributing/wire.md has the
// figure.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "proto/messages/byte_buffer.hpp"
#include "proto/messages/frame_names.hpp"

namespace brainyard::json {

class CommandWriter {
 public:
  void start_frame(const TickOutput& output);
  void start_batch(const CommandBatch& batch) { names_.start_batch(batch); }
  // It lasts until the next call.
  std::string_view text_of(const CommandBatch& batch, const Command& command);

 private:
  std::string_view quoted(Word word);
  void add_value(const Value& value);
  void add_parts(const Value& value);

  FrameNames names_;
  std::string quoted_;
  std::vector<std::size_t> ends_;  // Of each name's text in quoted_, by its number.
  ByteBuffer text_;
  std::string unusual_;
};

}  // namespace brainyard::json
