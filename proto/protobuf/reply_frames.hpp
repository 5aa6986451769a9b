// Writes one reply as frames. When a frame grows too large it is ended with `more`, and the next one repeats
// the reply's head: all that was written before its lists.
#pragma once

#include "proto/protobuf/writer.hpp"

namespace brainyard::protobuf {

class ReplyFrames {
 public:
  // The fields of the op's message are then appended to `out`.
  ReplyFrames(std::string& out, const Value& ref, std::string_view world, ReplyField op,
              std::uint64_t frame_bytes)
      : out_(out), ref_(ref), world_(world), op_(op), frame_bytes_(frame_bytes) {
    begin();
  }

  void end_head() { head_bytes_ = out_.size() - body_.start; }

  // How many more bytes the frame can take.
  std::uint64_t room() const { return frame_bytes_ - std::min<std::uint64_t>(frame_bytes_, finished_size()); }

  // About so many bytes will be appended. Saying so spares moving them to make room for their length.
  void expect(std::size_t bytes) { set_length(out_, body_, out_.size() - body_.start + bytes); }

  // Moves what write() appends to the next frame, if it does not fit this one.
  template <class Write>
  void add(Write&& write) {
    const std::size_t cut = out_.size();
    write();
    if (finished_size() <= frame_bytes_ || cut == body_.start + head_bytes_) return;
    const std::string item = out_.substr(cut);
    out_.resize(cut);
    next_frame();
    out_ += item;
  }

  void next_frame() {
    const std::string head = out_.substr(body_.start, head_bytes_);
    end(true);
    begin();
    out_ += head;
  }

  void finish() { end(false); }

 private:
  // At most: the rest of the body's length, and `more`.
  static constexpr std::size_t kClosingBytes = 6;

  std::size_t finished_size() const {
    return out_.size() - frame_ - (body_.length_bytes - 1) + kClosingBytes;
  }

  void begin() {
    frame_ = begin_frame(out_, ref_, world_);
    body_ = begin_nested(out_, op_);
  }

  void end(bool more) {
    end_nested(out_, body_);
    put_nonzero(out_, ReplyField::kMore, more);
    end_frame(out_, frame_);
  }

  std::string& out_;
  const Value& ref_;
  std::string_view world_;
  ReplyField op_;
  std::uint64_t frame_bytes_;
  std::size_t frame_ = 0;
  Nested body_{};
  std::size_t head_bytes_ = 0;
};

}  // namespace brainyard::protobuf
