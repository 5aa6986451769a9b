#include "core/value/box_memory.hpp"

#include <array>
#include <atomic>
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

// A thread hands on a list of free boxes once it is this long, since one thread may decode a request and
// another free what it held.
constexpr std::size_t kBoxesInAList = 1024;
constexpr std::size_t kListsHandedOn = 32;  // For each size.
constexpr std::size_t kSizeClasses = size_class_of(kLargestKeptBox) + 1;

// glibc's blocks have these sizes, so rounding up to one costs nothing.
constexpr std::size_t bytes_of_class(std::size_t size_class) {
  return size_class * kBoxSizeStep + kBoxSizeStep / 2;
}

struct FreeBox {
  FreeBox* next;
};

struct FreeList {
  void* take(std::size_t size_class) {
    FreeBox* const box = first;
    ASAN_UNPOISON_MEMORY_REGION(box, bytes_of_class(size_class));
    first = box->next;
    __builtin_prefetch(first);
    --count;
    return box;
  }
  void free_all(std::size_t size_class) {
    while (first) ::operator delete(take(size_class));
  }

  FreeBox* first = nullptr;
  std::size_t count = 0;
};

struct FullLists {
  std::atomic<std::size_t> count = 0;  // A hint, which spares a search.
  std::array<std::atomic<FreeBox*>, kListsHandedOn> places{};
};
constinit std::array<FullLists, kSizeClasses> full_lists;

// It has no destructor, since values may still be freed after their thread's have run.
struct KeptBoxes {
  enum class State : std::uint8_t { kNew, kOpen, kClosed };

  std::array<FreeList, kSizeClasses> lists{};
  State state = State::kNew;
};
constinit thread_local KeptBoxes kept_boxes;

[[gnu::noinline]] bool start_keeping_boxes() {
  struct Emptier {
    ~Emptier() {
      for (std::size_t size_class = 0; size_class < kSizeClasses; ++size_class)
        kept_boxes.lists[size_class].free_all(size_class);
      kept_boxes.state = KeptBoxes::State::kClosed;
    }
  };
  if (kept_boxes.state == KeptBoxes::State::kClosed) return false;
  static thread_local const Emptier kEmptier;
  kept_boxes.state = KeptBoxes::State::kOpen;
  return true;
}

[[gnu::noinline]] void* take_from_others(std::size_t size_class) {
  FullLists& full = full_lists[size_class];
  if (start_keeping_boxes() && full.count.load(std::memory_order_relaxed) != 0) {
    for (std::atomic<FreeBox*>& place : full.places) {
      FreeBox* const first = place.load(std::memory_order_relaxed) ? place.exchange(nullptr) : nullptr;
      if (!first) continue;
      --full.count;
      return (kept_boxes.lists[size_class] = {first, kBoxesInAList}).take(size_class);
    }
  }
  return ::operator new(bytes_of_class(size_class));
}

[[gnu::noinline]] void hand_on(std::size_t size_class) {
  FreeList list = std::exchange(kept_boxes.lists[size_class], {});
  FullLists& full = full_lists[size_class];
  for (std::atomic<FreeBox*>& place : full.places) {
    if (FreeBox* none = nullptr; place.compare_exchange_strong(none, list.first)) return void(++full.count);
  }
  list.free_all(size_class);
}

}  // namespace

void* take_box_memory(std::size_t bytes) {
  const std::size_t size_class = size_class_of(bytes);
  if (FreeList& list = kept_boxes.lists[size_class]; list.first) return list.take(size_class);
  return size_class == 0 ? ::operator new(bytes) : take_from_others(size_class);
}

void give_back_box_memory(void* block, std::uint8_t size_class) noexcept {
  if (size_class == 0) return ::operator delete(block);
  if (kept_boxes.state != KeptBoxes::State::kOpen) {
    ::operator delete(block);
    return void(start_keeping_boxes());
  }
  FreeList& list = kept_boxes.lists[size_class];
  if (list.count == kBoxesInAList) hand_on(size_class);
  list = {new (block) FreeBox{list.first}, list.count + 1};
  // The link stays readable, for the leak checker to follow.
  ASAN_POISON_MEMORY_REGION(static_cast<FreeBox*>(block) + 1, bytes_of_class(size_class) - sizeof(FreeBox));
}

}  // namespace brainyard
