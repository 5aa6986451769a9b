#include "base/threads/spare_memory.hpp"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <new>

namespace brainyard {
namespace {

// They are never touched, so they count against a limit on the address space but take no real memory.
constexpr std::size_t kSparePieceBytes = 4 << 20;
constinit std::array<std::atomic<void*>, 4> spare_pieces{};

void give_up_a_piece() {
  for (std::atomic<void*>& place : spare_pieces) {
    void* const piece = place.exchange(nullptr);
    if (!piece) continue;
    munmap(piece, kSparePieceBytes);
    if (&place != &spare_pieces.back()) return;
  }
  throw std::bad_alloc();
}

}  // namespace

void keep_spare_memory() {
  std::set_new_handler(give_up_a_piece);
  for (auto place = spare_pieces.rbegin(); place != spare_pieces.rend(); ++place) {
    if (*place) continue;
    void* const piece =
        mmap(nullptr, kSparePieceBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (piece == MAP_FAILED) return;
    if (void* const other = place->exchange(piece)) munmap(other, kSparePieceBytes);
  }
}

}  // namespace brainyard
