// The bytes that wait to be sent on one connection. Buffers are reused, so steady traffic allocates nothing.
#pragma once

#include <deque>
#include <string>
#include <vector>

namespace brainyard {

class Outbox {
 public:
  // An empty buffer to encode into, and then to push.
  std::string blank() {
    if (spare_.empty()) return {};
    std::string buffer = std::move(spare_.back());
    spare_.pop_back();
    return buffer;
  }

  void push(std::string frames) {
    bytes_ += frames.size();
    if (!chunks_.empty() && chunks_.back().size() + frames.size() <= kJoinedBytes) {
      chunks_.back() += frames;
      recycle(std::move(frames));
    } else {
      chunks_.push_back(std::move(frames));
    }
  }

  // Takes back `buffer`, and puts the oldest bytes in its place.
  bool pop(std::string& buffer) {
    if (!buffer.empty()) recycle(std::move(buffer));
    buffer.clear();
    if (chunks_.empty()) return false;
    buffer = std::move(chunks_.front());
    chunks_.pop_front();
    bytes_ -= buffer.size();
    return true;
  }

  std::size_t bytes() const { return bytes_; }

 private:
  // Small replies are joined, to leave in one write.
  static constexpr std::size_t kJoinedBytes = 64 << 10;
  static constexpr std::size_t kSpareBuffers = 2;

  void recycle(std::string buffer) {
    const bool oversized = buffer.capacity() > kJoinedBytes && buffer.capacity() / 8 > buffer.size();
    if (oversized || spare_.size() == kSpareBuffers) return;
    buffer.clear();
    spare_.push_back(std::move(buffer));
  }

  std::deque<std::string> chunks_;
  std::vector<std::string> spare_;
  std::size_t bytes_ = 0;
};

}  // namespace brainyard
