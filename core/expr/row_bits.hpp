// Rows are judged a block at a time, into a bit each, and only then moved. Moving each row as it is judged
// is slower: where the processor may not guess that loads pass stores, each load waits on the last verdict.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace brainyard {

using RowBits = std::uint64_t;
constexpr std::size_t kBlockRows = 64;
// Up to this many are moved one by one after all.
constexpr std::size_t kFewRows = 16;

// Writes rows that are not chosen too, and then over them, so `list` needs room for the whole block.
void append_chosen(std::span<const std::uint16_t> block, RowBits chosen, std::uint16_t* list,
                   std::size_t& count);

}  // namespace brainyard
