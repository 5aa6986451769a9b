#include "core/value/box_memory.hpp"

#include <array>
#include <new>
#include <utility>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(block, bytes) void()
#define ASAN_UNPOISON_MEMORY_REGION(block, bytes) void()
#endif

namespace brainyard {
namespace {

constexpr std::size_t kMostKeptBoxBytes = 4 << 20;

// glibc's blocks have these sizes, so rounding up to one costs nothing.
constexpr std::size_t bytes_of_class(std::size_t size_class) {
  return size_class * kBoxSizeStep + kBoxSizeStep / 2;
}

struct FreeBox {
  FreeBox* next;
};

// It has no destructor, since values may still be freed after their thread's have run.
struct KeptBoxes {
  void* take(std::size_t size_class) {
    FreeBox* const box = lists[size_class];
    ASAN_UNPOISON_MEMORY_REGION(box, bytes_of_class(size_class));
    lists[size_class] = box->next;
    room += bytes_of_class(size_class);
    return box;
  }

  std::array<FreeBox*, size_class_of(kLargestKeptBox) + 1> lists{};
  std::size_t room = 0;
  bool opened = false;
};
constinit thread_local KeptBoxes kept_boxes;

void start_keeping_boxes() {
  struct Emptier {
    ~Emptier() {
      for (std::size_t size_class = 0; size_class < kept_boxes.lists.size(); ++size_class) {
        while (kept_boxes.lists[size_class]) ::operator delete(kept_boxes.take(size_class));
      }
      kept_boxes.room = 0;
    }
  };
  static thread_local const Emptier kEmptier;
  kept_boxes.room = kMostKeptBoxBytes;
  kept_boxes.opened = true;
}

}  // namespace

void* take_box_memory(std::size_t bytes) {
  const std::size_t size_class = size_class_of(bytes);
  if (kept_boxes.lists[size_class]) return kept_boxes.take(size_class);
  if (!kept_boxes.opened) start_keeping_boxes();
  return ::operator new(size_class == 0 ? bytes : bytes_of_class(size_class));
}

void give_back_box_memory(void* block, std::uint8_t size_class) noexcept {
  const std::size_t bytes = bytes_of_class(size_class);
  if (size_class == 0 || kept_boxes.room < bytes) return ::operator delete(block);
  kept_boxes.room -= bytes;
  kept_boxes.lists[size_class] = new (block) FreeBox{kept_boxes.lists[size_class]};
  // The link stays readable, for the leak checker to follow.
  ASAN_POISON_MEMORY_REGION(static_cast<FreeBox*>(block) + 1, bytes - sizeof(FreeBox));
}

}  // namespace brainyard
