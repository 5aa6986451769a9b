#include "core/expr/row_bits.hpp"

#include <bit>

#ifdef __x86_64__
#include <tmmintrin.h>
#endif

namespace brainyard {
namespace {

#ifdef __x86_64__
// For each choice among eight rows, the byte shuffle that packs the chosen ones at the front.
struct Packings {
  alignas(16) std::uint8_t shuffles[256][16] = {};
  std::uint8_t counts[256] = {};

  constexpr Packings() {
    for (unsigned chosen = 0; chosen < 256; ++chosen) {
      for (std::uint8_t byte = 0, packed = 0; byte < 16; ++byte) {
        if (chosen >> (byte / 2) & 1) shuffles[chosen][packed++] = byte;
      }
      counts[chosen] = static_cast<std::uint8_t>(std::popcount(chosen));
    }
  }
};
constexpr Packings kPackings;

[[gnu::target("ssse3")]] std::uint16_t* append_by_eights(std::span<const std::uint16_t> rows, RowBits chosen,
                                                         std::uint16_t* out) {
  for (std::size_t at = 0; at < rows.size(); at += 8, chosen >>= 8) {
    const __m128i eight = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&rows[at]));
    const __m128i shuffle =
        _mm_load_si128(reinterpret_cast<const __m128i*>(kPackings.shuffles[chosen & 0xFF]));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out), _mm_shuffle_epi8(eight, shuffle));
    out += kPackings.counts[chosen & 0xFF];
  }
  return out;
}
#endif

}  // namespace

void append_chosen(std::span<const std::uint16_t> block, RowBits chosen, std::uint16_t* list,
                   std::size_t& count) {
  std::uint16_t* out = list + count;
  std::size_t at = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("ssse3")) {
    at = block.size() / 8 * 8;
    out = append_by_eights(block.first(at), chosen, out);
  }
#endif
  for (; at < block.size(); ++at) {
    *out = block[at];
    out += chosen >> at & 1;
  }
  count = static_cast<std::size_t>(out - list);
}

}  // namespace brainyard
