// Cuts a stream of bytes into frames, and tells its encoding from the first of them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "proto/messages/messages.hpp"

namespace brainyard {

// What a Protobuf client sends once, before its first frame.
constexpr std::string_view kProtobufPreamble = "BRNY";

class FrameReader {
 public:
  // With an encoding given, the stream has no preamble and may start with anything.
  explicit FrameReader(std::uint64_t frame_bytes, std::optional<Encoding> encoding = std::nullopt);

  // Where to read into, and then how many bytes came. The room grows with the frame in hand.
  std::span<char> prepare();
  void commit(std::size_t bytes);
  // The same for bytes that are already in memory.
  void append(std::string_view bytes);
  // No more bytes will come: a last JSON line needs no line end, and part of a Protobuf frame is a failure.
  void finish();

  // The next whole frame without its length or line end, valid until prepare() or append(). Blank lines are
  // skipped. When it gives nothing, look at failure().
  std::optional<std::string_view> next();

  // Once set, the stream is of no more use: send this (too_large or bad_message) and close.
  const std::optional<Refusal>& failure() const { return failure_; }
  // JSON until the first bytes say otherwise.
  Encoding encoding() const { return encoding_.value_or(Encoding::kJson); }
  // Bytes held that next() has not given out.
  std::size_t buffered() const { return end_ - begin_; }

 private:
  std::string_view unread() const { return {buffer_.get() + begin_, buffered()}; }
  bool skip_byte_order_mark();
  bool detect_encoding();
  std::optional<std::string_view> next_line();
  std::optional<std::string_view> next_message();
  void refuse_size();

  std::uint64_t frame_bytes_;
  std::optional<Encoding> encoding_;
  std::optional<Refusal> failure_;
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t searched_ = 0;      // Bytes after begin_ that hold no line end.
  std::size_t recent_frame_ = 0;  // The size of a recent large frame; it fades as small ones follow.
  bool at_start_ = true;
  bool may_be_protobuf_ = true;
  bool finished_ = false;
};

}  // namespace brainyard
