#include "core/value/holds_box.hpp"

namespace brainyard {
namespace {

[[gnu::always_inline]] inline bool scan_for_box(const Value* values, std::size_t count) {
  std::uint64_t marks = 0;
  // Only a box's tag overflows into the top bit.
#pragma GCC unroll 4
  for (std::size_t at = 0; at < count; ++at) marks |= (values[at].bits() + (1ULL << 50)) & ~values[at].bits();
  return marks >> 63;
}

#ifdef __x86_64__
// Perception comes from beyond the cache, and wider loads keep more of it on its way at once.
[[gnu::target("avx2")]] bool scan_widely_for_box(const Value* values, std::size_t count) {
  return scan_for_box(values, count);
}
#endif

}  // namespace

bool holds_box(const Value* values, std::size_t count) {
#ifdef __x86_64__
  if (count >= 32 && __builtin_cpu_supports("avx2")) return scan_widely_for_box(values, count);
#endif
  return scan_for_box(values, count);
}

}  // namespace brainyard
