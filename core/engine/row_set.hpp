// Some of a chunk's rows.
#pragma once

#include <array>
#include <bit>

#include "core/engine/behavior.hpp"

namespace brainyard {

constexpr std::size_t kChunkRows = 1024;

struct RowSet {
  static constexpr std::size_t kBlocks = kChunkRows / 64;

  bool has(Row row) const { return blocks[row / 64] >> (row % 64) & 1; }
  void add(Row row) { blocks[row / 64] |= 1ULL << (row % 64); }
  void remove(Row row) { blocks[row / 64] &= ~(1ULL << (row % 64)); }
  void assign(Row row, bool member) { member ? add(row) : remove(row); }
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t block = 0; block < kBlocks; ++block) {
      for (std::uint64_t bits = blocks[block]; bits; bits &= bits - 1) {
        visit(static_cast<Row>(block * 64 + std::countr_zero(bits)));
      }
    }
  }

  std::array<std::uint64_t, kBlocks> blocks{};
};

}  // namespace brainyard
