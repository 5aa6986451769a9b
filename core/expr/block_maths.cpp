#include "core/expr/block_maths.hpp"

#include <bit>
#include <cmath>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace brainyard::expr {
namespace {

#ifdef __x86_64__
[[gnu::target("avx2")]] Order order_by_fours(const std::uint64_t* left, const std::uint64_t* right,
                                             std::size_t count) {
  Order order;
  for (std::size_t at = 0; at < count; at += 4) {
    const __m256d a = _mm256_loadu_pd(reinterpret_cast<const double*>(left + at));
    const __m256d b = _mm256_loadu_pd(reinterpret_cast<const double*>(right + at));
    order.less |= static_cast<RowBits>(_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ))) << at;
    order.greater |= static_cast<RowBits>(_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_GT_OQ))) << at;
    order.unordered |= static_cast<RowBits>(_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_UNORD_Q))) << at;
  }
  return order;
}

[[gnu::target("avx2")]] BitsCompared bits_by_fours(const std::uint64_t* left, const std::uint64_t* right,
                                                   std::size_t count, std::uint64_t mask,
                                                   std::uint64_t pattern) {
  const __m256i masks = _mm256_set1_epi64x(static_cast<std::int64_t>(mask));
  const __m256i patterns = _mm256_set1_epi64x(static_cast<std::int64_t>(pattern));
  BitsCompared compared;
  for (std::size_t at = 0; at < count; at += 4) {
    const __m256i a = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(left + at));
    const __m256i b = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(right + at));
    const __m256i match =
        _mm256_cmpeq_epi64(((a ^ patterns) | (b ^ patterns)) & masks, _mm256_setzero_si256());
    compared.same |= static_cast<RowBits>(_mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(a, b))))
                     << at;
    compared.both_match |= static_cast<RowBits>(_mm256_movemask_pd(_mm256_castsi256_pd(match))) << at;
  }
  return compared;
}

[[gnu::target("avx2")]] void square_roots_by_fours(std::uint64_t* numbers, std::size_t count) {
  for (std::size_t at = 0; at < count; at += 4) {
    auto* const four = reinterpret_cast<double*>(numbers + at);
    _mm256_storeu_pd(four, _mm256_sqrt_pd(_mm256_loadu_pd(four)));
  }
}

// Loading a vector that was just stored item by item is slow, so a few are not worth it.
bool takes_vectors(std::size_t count) { return count >= 8 && __builtin_cpu_supports("avx2"); }
#endif

}  // namespace

Order order_of(const std::uint64_t* left, const std::uint64_t* right, std::size_t count) {
#ifdef __x86_64__
  if (takes_vectors(count)) return order_by_fours(left, right, count);
#endif
  Order order;
  for (std::size_t at = 0; at < count; ++at) {
    const auto a = std::bit_cast<double>(left[at]), b = std::bit_cast<double>(right[at]);
    order.less |= RowBits{a < b} << at;
    order.greater |= RowBits{a > b} << at;
    order.unordered |= RowBits{std::isunordered(a, b)} << at;
  }
  return order;
}

BitsCompared compare_bits(const std::uint64_t* left, const std::uint64_t* right, std::size_t count,
                          std::uint64_t mask, std::uint64_t pattern) {
#ifdef __x86_64__
  if (takes_vectors(count)) return bits_by_fours(left, right, count, mask, pattern);
#endif
  BitsCompared compared;
  for (std::size_t at = 0; at < count; ++at) {
    compared.same |= RowBits{left[at] == right[at]} << at;
    compared.both_match |= RowBits{(((left[at] ^ pattern) | (right[at] ^ pattern)) & mask) == 0} << at;
  }
  return compared;
}

void take_square_roots(std::uint64_t* numbers, std::size_t count) {
#ifdef __x86_64__
  if (takes_vectors(count)) return square_roots_by_fours(numbers, count);
#endif
  for (std::size_t at = 0; at < count; ++at)
    numbers[at] = std::bit_cast<std::uint64_t>(std::sqrt(std::bit_cast<double>(numbers[at])));
}

}  // namespace brainyard::expr
