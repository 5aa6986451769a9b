// Finds the agents of a chunk that run in this tick, and puts each in its first queue.
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/engine/chunk_run.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kNodesWarmedForAnAgent = 4;

// For each byte, the places of its set bits: turns a set of rows into a list eight at a time.
constexpr auto kBitPlaces = [] {
  std::array<std::array<Row, 8>, 256> places{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    unsigned count = 0;
    for (Row bit = 0; bit < 8; ++bit) {
      if (byte >> bit & 1) places[byte][count++] = bit;
    }
  }
  return places;
}();
constexpr auto kBitCounts = [] {
  std::array<std::uint8_t, 256> counts{};
  for (unsigned byte = 0; byte < 256; ++byte) counts[byte] = static_cast<std::uint8_t>(std::popcount(byte));
  return counts;
}();

Row* list_rows(std::uint64_t bits, std::size_t first, Row* out) {
  for (auto base = static_cast<Row>(first); bits; bits >>= 8, base += 8) {
    std::array<Row, 8> places = kBitPlaces[bits & 255];
    for (Row& place : places) place += base;
    std::copy(places.begin(), places.end(), out);
    out += kBitCounts[bits & 255];
  }
  return out;
}

// Whether the set has eight rows at most.
bool is_sparse(std::uint64_t rows) {
#pragma GCC unroll 8
  for (int row = 0; row < 8; ++row) rows &= rows - 1;
  return rows == 0;
}

// The rows to tick, if no block has more than three. It avoids branches, which could not be predicted.
std::optional<std::span<Row>> list_few_awake(const Chunk& chunk, Row* const out) {
  Row* end = out;
  for (std::size_t block = 0; block * 64 < chunk.capacity(); ++block) {
    std::uint64_t rows = chunk.awake.blocks[block] & ~chunk.held.blocks[block];
    const std::uint64_t staggered = rows & chunk.staggered.blocks[block];
#pragma GCC unroll 3
    for (int row = 0; row < 3; ++row) {
      *end = static_cast<Row>(block * 64 + std::countr_zero(rows | 1ULL << 63));
      end += rows != 0;
      rows &= rows - 1;
    }
    if (rows | staggered) return std::nullopt;
  }
  return std::span(out, end);
}

// Which of a block's `rows` are running. A root cursor fits in its low 32 bits.
std::uint64_t running_among(const std::int64_t* words, std::uint64_t rows,
                            [[maybe_unused]] bool whole_block) {
  std::uint64_t found = 0;
#ifdef __SSE2__
  if (whole_block && rows >> 56 && (rows & 255)) {
    // Probably most of the block: reading all of it beats finding each row.
    const auto* pairs = reinterpret_cast<const float*>(words);
#pragma GCC unroll 16
    for (int first = 0; first < 64; first += 4) {
      const __m128 four =
          _mm_shuffle_ps(_mm_loadu_ps(pairs + 2 * first), _mm_loadu_ps(pairs + 2 * first + 4), 0x88);
      const __m128i idle = _mm_cmpeq_epi32(_mm_castps_si128(four), _mm_setzero_si128());
      found |= static_cast<std::uint64_t>(_mm_movemask_ps(_mm_castsi128_ps(idle))) << first;
    }
    return rows & ~found;
  }
#endif
  for (; rows; rows &= rows - 1) found |= (rows & -rows) * (words[std::countr_zero(rows)] != 0);
  return found;
}

}  // namespace

std::uint64_t ChunkRun::rows_to_tick(std::size_t block) const {
  std::uint64_t rows = chunk.awake.blocks[block] & ~chunk.held.blocks[block];
  for (std::uint64_t staggered = rows & chunk.staggered.blocks[block]; staggered;
       staggered &= staggered - 1) {
    const int bit = std::countr_zero(staggered);
    const auto row = static_cast<Row>(block * 64 + bit);
    const std::uint64_t every = chunk.extras(row).every;
    if ((world.tick % every + chunk.ids[row] % every) % every != 0) rows &= ~(1ULL << bit);
  }
  return rows;
}

// Prefetches the whole tree, unless there are too few agents to visit most of it.
void ChunkRun::warm_caches(std::size_t agents) {
  if (agents * kNodesWarmedForAnAgent < program.nodes.size()) return;
  if (std::exchange(workspace.warm_program, &program) == &program) return;
  for (const void* line : program.hot_lines) __builtin_prefetch(line);
}

void ChunkRun::start_agents() {
  const bool has_hooks = program.tick_start != kNoPoint;
  const PointIndex start = has_hooks ? program.tick_start : program.cursor_points[cursor::kIdle];
  Row* const fresh = queues.tail(start);
  Row* const resumed = workspace.spare_rows.data();
  Row* fresh_end = fresh;
  Row* resumed_end = resumed;
  const auto sort_row = [&](Row row) {
    const bool running = !has_hooks && words(kRootCursor)[row] != cursor::kIdle;
    *fresh_end = *resumed_end = row;
    fresh_end += !running;
    resumed_end += running;
  };
  const std::optional<std::span<Row>> few = list_few_awake(chunk, resumed);
  for (const Row row : few.value_or(std::span<Row>())) sort_row(row);
  for (std::size_t first = 0; !few && first < chunk.capacity(); first += 64) {
    const std::uint64_t rows = rows_to_tick(first / 64);
    if (is_sparse(rows)) {
      for (std::uint64_t left = rows; left; left &= left - 1)
        sort_row(static_cast<Row>(first + std::countr_zero(left)));
      continue;
    }
    std::uint64_t running =
        has_hooks ? 0 : running_among(words(kRootCursor) + first, rows, chunk.capacity() >= 64);
    fresh_end = list_rows(rows & ~running, first, fresh_end);
    for (; running; running &= running - 1)
      *resumed_end++ = static_cast<Row>(first + std::countr_zero(running));
  }
  const std::size_t agents = (fresh_end - fresh) + (resumed_end - resumed);
  report.agents_run += agents;
  warm_caches(agents);
  reset_counters({fresh, fresh_end});
  reset_counters({resumed, resumed_end});
  queues.advance(start, fresh_end - fresh);
  queues.route({resumed, resumed_end}, [this](Row row) { return take_root_cursor(row); });
}

}  // namespace brainyard
