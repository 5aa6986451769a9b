// Bytes that an encoder's inner loop writes through a bare pointer, without std::string's check at each one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace brainyard {

class ByteBuffer {
 public:
  // Where to write up to `most` bytes, and then where the writing ended.
  [[gnu::always_inline]] char* make_room(std::size_t most) {
    if (bytes_.size() - size_ < most) grow(most);
    return bytes_.data() + size_;
  }
  void filled_to(const char* end) { size_ = end - bytes_.data(); }

  void append(std::string_view more) {
    filled_to(std::copy(more.begin(), more.end(), make_room(more.size())));
  }
  void clear() { size_ = 0; }

  std::size_t size() const { return size_; }
  std::string_view bytes() const { return {bytes_.data(), size_}; }

 private:
  [[gnu::noinline]] void grow(std::size_t most) { bytes_.resize(std::max(size_ + most, size_ + size_ / 2)); }

  std::string bytes_;
  std::size_t size_ = 0;
};

}  // namespace brainyard
