// Writes commands by hand, escaping each name once for a whole reply. docs/contributing/wire.md has the
// figure.
#pragma once

#include <span>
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
  // With commas between them. It lasts until the next call.
  std::string_view text_of(const CommandBatch& batch, std::span<const Command> commands);

 private:
  std::string_view quoted(Word word);
  void add_command(const CommandBatch& batch, const Command& command);
  void add_value(const Value& value);
  void add_parts(const Value& value);

  FrameNames names_;
  std::string quoted_;
  std::vector<std::size_t> ends_;  // Of each name's text in quoted_, by its number.
  ByteBuffer text_;
  std::string unusual_;
};

}  // namespace brainyard::json
