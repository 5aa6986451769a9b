// The pieces of memory that a small world's tick touches. With thousands of such worlds none stays in the
// cache, and a tick would otherwise spend most of its time following pointers, one miss after another.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>

namespace brainyard {

class World;
struct TickOutput;

// Only a hint: a piece may have been freed since it was noted. One thread may prefetch while another notes.
class HotMemory {
 public:
  void clear() { count_.store(0, kRelaxed); }
  void add(const void* start, std::size_t bytes) {
    const std::size_t count = count_.load(kRelaxed);
    if (bytes == 0 || count == pieces_.size()) return;
    const auto address = reinterpret_cast<std::uintptr_t>(start);
    const std::size_t lines = std::min((address % kLine + bytes + kLine - 1) / kLine, kLine - 1);
    pieces_[count].store(address / kLine * kLine + lines, kRelaxed);
    count_.store(count + 1, kRelaxed);
  }
  template <class Object>
  void add_object(const Object& object) {
    add(&object, sizeof object);
  }
  // Of a vector, whether in use or not.
  template <class Items>
  void add_items(const Items& items) {
    add(items.data(), std::span(items.data(), items.capacity()).size_bytes());
  }
  void add_world(const World& world);
  void add_output(const TickOutput& output);

  void prefetch() const;

 private:
  static constexpr std::size_t kLine = 64;
  static constexpr std::memory_order kRelaxed = std::memory_order_relaxed;

  std::atomic<std::size_t> count_ = 0;
  // Each is its first line's address, plus the number of lines.
  std::array<std::atomic<std::uintptr_t>, 39> pieces_{};
};

}  // namespace brainyard
