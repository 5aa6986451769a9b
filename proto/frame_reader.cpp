#include "proto/frame_reader.hpp"

#include <algorithm>
#include <string>

namespace brainyard {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::size_t kLengthBytes = 4;
constexpr std::size_t kSmallestBuffer = 8 << 10;

}  // namespace

FrameReader::FrameReader(std::uint64_t frame_bytes, std::optional<Encoding> encoding)
    : frame_bytes_(frame_bytes), encoding_(encoding) {}

std::span<char> FrameReader::prepare() {
  // Sized by what has arrived, never by what a length promises, so a silent peer holds next to nothing.
  const std::size_t held = buffered();
  const std::size_t wanted = std::max(held, recent_frame_) + kSmallestBuffer;
  if (capacity_ < held + kSmallestBuffer / 2 || capacity_ > 8 * wanted) {
    capacity_ = wanted + std::min<std::uint64_t>(held, frame_bytes_ - std::min(frame_bytes_, held));
    std::unique_ptr<char[]> resized(new char[capacity_]);
    std::copy_n(buffer_.get() + begin_, held, resized.get());
    buffer_ = std::move(resized);
  } else if (begin_ > 0) {
    std::copy_n(buffer_.get() + begin_, held, buffer_.get());
  }
  begin_ = 0;
  end_ = held;
  return {buffer_.get() + end_, capacity_ - end_};
}

void FrameReader::commit(std::size_t bytes) { end_ += bytes; }

void FrameReader::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::span<char> room = prepare();
    const std::size_t copied = bytes.copy(room.data(), room.size());
    commit(copied);
    bytes.remove_prefix(copied);
  }
}

void FrameReader::finish() { finished_ = true; }

std::optional<std::string_view> FrameReader::next() {
  if (failure_ || !skip_byte_order_mark() || !detect_encoding()) return std::nullopt;
  const auto frame = encoding_ == Encoding::kJson ? next_line() : next_message();
  if (frame) recent_frame_ = std::max(frame->size(), recent_frame_ - recent_frame_ / 8);
  return frame;
}

// False while too few bytes have come to tell.
bool FrameReader::skip_byte_order_mark() {
  if (!at_start_ || encoding_ == Encoding::kProtobuf) return true;
  if (unread().starts_with(kByteOrderMark)) {
    begin_ += kByteOrderMark.size();
    may_be_protobuf_ = false;
  } else if (kByteOrderMark.starts_with(unread()) && !finished_) {
    return false;
  }
  at_start_ = false;
  return true;
}

bool FrameReader::detect_encoding() {
  if (encoding_) return true;
  const std::size_t blanks = std::min(unread().find_first_not_of(kBlanks), buffered());
  begin_ += blanks;
  may_be_protobuf_ = may_be_protobuf_ && blanks == 0;
  if (buffered() == 0) return false;

  if (unread().starts_with('{')) {
    encoding_ = Encoding::kJson;
  } else if (may_be_protobuf_ && unread().starts_with(kProtobufPreamble)) {
    begin_ += kProtobufPreamble.size();
    encoding_ = Encoding::kProtobuf;
  } else if (!may_be_protobuf_ || finished_ || !kProtobufPreamble.starts_with(unread())) {
    failure_ = Refusal{RefusalCode::kBadMessage,
                       "this is a brainyard port: start with \"{\" for JSON lines or \"BRNY\" for Protobuf"};
  }
  return encoding_.has_value();
}

std::optional<std::string_view> FrameReader::next_line() {
  while (buffered() > 0) {
    const std::size_t line_end = unread().find('\n', searched_);
    std::string_view line = unread().substr(0, line_end);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.size() > frame_bytes_) {
      refuse_size();
      break;
    }
    if (line_end == std::string_view::npos && !finished_) {
      searched_ = buffered();
      break;
    }
    begin_ = line_end == std::string_view::npos ? end_ : begin_ + line_end + 1;
    searched_ = 0;
    if (line.find_first_not_of(kBlanks) != std::string_view::npos) return line;
  }
  return std::nullopt;
}

std::optional<std::string_view> FrameReader::next_message() {
  if (buffered() >= kLengthBytes) {
    std::size_t length = 0;
    for (const char byte : unread().substr(0, kLengthBytes)) {
      length = length << 8 | static_cast<unsigned char>(byte);
    }
    if (length > frame_bytes_) {
      refuse_size();
      return std::nullopt;
    }
    if (buffered() >= kLengthBytes + length) {
      const std::string_view message = unread().substr(kLengthBytes, length);
      begin_ += kLengthBytes + length;
      return message;
    }
  }
  if (finished_ && buffered() > 0) {
    failure_ = Refusal{RefusalCode::kBadMessage, "the stream ended in the middle of a frame"};
  }
  return std::nullopt;
}

void FrameReader::refuse_size() {
  failure_ = Refusal{RefusalCode::kTooLarge,
                     "a frame is larger than the limit frame_bytes (" + std::to_string(frame_bytes_) + ")"};
}

}  // namespace brainyard
