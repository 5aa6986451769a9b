#include "core/engine/column_memory.hpp"

#include <sys/mman.h>

#include <bitset>
#include <cstdint>
#include <mutex>
#include <new>

#include <boost/intrusive/list.hpp>

#include "core/value/yield_point.hpp"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace brainyard {
namespace {

constexpr std::size_t kSlabBytes = 2 << 20;  // A huge page.
// A full column, and a cache line so that the same row of different columns falls in different cache sets.
constexpr std::size_t kUnitBytes = 8192 + 64;
constexpr std::size_t kSlabHeadBytes = 128;
constexpr std::size_t kSlabUnits = (kSlabBytes - kSlabHeadBytes) / kUnitBytes;
constexpr std::size_t kMostUnitsInABlock = kSlabUnits / 2;
// Kept for the next checkpoint's copy or wave of spawns, as the kernel must clear each new one.
constexpr std::size_t kSpareSlabs = 8;
constexpr std::size_t kSlabsTried = 8;

bool belongs_in_slab(std::size_t bytes) { return bytes >= 8192 && bytes <= kMostUnitsInABlock * kUnitBytes; }
std::size_t units_for(std::size_t bytes) { return (bytes + kUnitBytes - 1) / kUnitBytes; }

// Lies at the start of the memory that it describes.
struct Slab : boost::intrusive::list_base_hook<> {
  static Slab* map() {
    void* const mapped =
        mmap(nullptr, 2 * kSlabBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    const std::size_t before = -reinterpret_cast<std::uintptr_t>(mapped) % kSlabBytes;
    char* const start = static_cast<char*>(mapped) + before;
    if (before > 0) munmap(mapped, before);
    munmap(start + kSlabBytes, kSlabBytes - before);
    madvise(start, kSlabBytes, MADV_HUGEPAGE);  // Only a hint.
    ASAN_POISON_MEMORY_REGION(start + kSlabHeadBytes, kSlabBytes - kSlabHeadBytes);
    return new (start) Slab;
  }
  static Slab& holding(void* block) {
    return *reinterpret_cast<Slab*>(static_cast<char*>(block) -
                                    reinterpret_cast<std::uintptr_t>(block) % kSlabBytes);
  }
  [[gnu::no_sanitize_address]] void touch() {
    for (std::size_t at = 4096; at < kSlabBytes; at += 4096) reinterpret_cast<volatile char*>(this)[at] = 0;
  }
  void unmap() {
    ASAN_UNPOISON_MEMORY_REGION(this, kSlabBytes);
    munmap(this, kSlabBytes);
  }

  char* unit(std::size_t index) {
    return reinterpret_cast<char*>(this) + kSlabHeadBytes + index * kUnitBytes;
  }
  // Null if it has no such run of free units.
  void* take(std::size_t units) {
    while (first_free < kSlabUnits && taken[first_free]) ++first_free;
    for (std::size_t end = first_free, run = 0; end < kSlabUnits;) {
      run = taken[end++] ? 0 : run + 1;
      if (run < units) continue;
      for (std::size_t index = end - units; index < end; ++index) taken.set(index);
      return unit(end - units);
    }
    return nullptr;
  }
  void give_back(void* block, std::size_t units) {
    const auto first = static_cast<std::size_t>(static_cast<char*>(block) - unit(0)) / kUnitBytes;
    for (std::size_t index = first; index < first + units; ++index) taken.reset(index);
    first_free = std::min(first_free, first);
  }

  std::bitset<kSlabUnits> taken;
  std::size_t first_free = 0;  // No unit before it is free.
};
static_assert(sizeof(Slab) <= kSlabHeadBytes);

class Slabs {
 public:
  void* take(std::size_t units) {
    std::unique_lock lock(mutex_);
    for (std::size_t tries = std::min(kSlabsTried, with_room_.size()); tries > 0; --tries) {
      Slab& slab = with_room_.front();
      void* const block = slab.take(units);
      if (!block || slab.taken.all()) with_room_.pop_front();
      if (block) return block;
      with_room_.push_back(slab);
    }
    Slab* slab = spare_.empty() ? nullptr : &spare_.front();
    if (slab) {
      spare_.pop_front();
    } else {
      lock.unlock();
      slab = Slab::map();
      lock.lock();
    }
    with_room_.push_front(*slab);
    return slab->take(units);
  }

  void give_back(void* block, std::size_t units) {
    Slab& slab = Slab::holding(block);
    std::unique_lock lock(mutex_);
    if (slab.is_linked()) with_room_.erase(with_room_.iterator_to(slab));
    slab.give_back(block, units);
    if (slab.taken.any()) return with_room_.push_front(slab);
    if (spare_.size() < kSpareSlabs) return spare_.push_front(slab);
    lock.unlock();
    slab.unmap();
  }

  void prepare(std::size_t count) {
    std::unique_lock lock(mutex_);
    for (std::size_t left = count; left > 0 && spare_.size() < count; --left) {
      lock.unlock();
      Slab* const slab = Slab::map();
      slab->touch();
      yield_point();
      lock.lock();
      spare_.push_back(*slab);
    }
  }

  void drop_spares() {
    const std::lock_guard lock(mutex_);
    spare_.clear_and_dispose([](Slab* slab) { slab->unmap(); });
  }

 private:
  std::mutex mutex_;
  boost::intrusive::list<Slab> with_room_;
  boost::intrusive::list<Slab> spare_;
};

// Never destroyed: a world that is a static of some program may outlive any static here.
Slabs& slabs() {
  static auto* const all = new Slabs;
  return *all;
}

}  // namespace

void* take_column_memory(std::size_t bytes) {
  if (!belongs_in_slab(bytes)) return ::operator new(bytes);
  void* const block = slabs().take(units_for(bytes));
  ASAN_UNPOISON_MEMORY_REGION(block, bytes);
  return block;
}

void give_back_column_memory(void* block, std::size_t bytes) noexcept {
  if (!belongs_in_slab(bytes)) return ::operator delete(block);
  ASAN_POISON_MEMORY_REGION(block, bytes);
  slabs().give_back(block, units_for(bytes));
}

void ask_for_huge_pages(void* block, std::size_t bytes) {
  if (std::align(kSlabBytes, kSlabBytes, block, bytes))
    madvise(block, bytes / kSlabBytes * kSlabBytes, MADV_HUGEPAGE);
}

void prepare_column_memory(std::size_t bytes) { slabs().prepare(bytes / (kSlabUnits * kUnitBytes) + 1); }

void trim_column_memory() { slabs().drop_spares(); }

}  // namespace brainyard
