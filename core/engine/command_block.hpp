// One command for each agent of a block, written a column of arguments at a time.
#pragma once

#include <array>

#include "core/engine/chunk_run.hpp"

namespace brainyard {

struct ArgumentColumn {
  Word name;
  std::array<std::uint64_t, kBlockRows> bits;  // Of each row's value, which something else owns.
};

// The columns are in the order of map keys, and their names and the action are among the version's words. It
// takes only what needs no check: small values of one type for each column, from agents with free commands
// left. Otherwise it returns false, having done nothing, and each agent must use Agent::emit.
bool emit_for_block(ChunkRun& run, std::span<const Row> rows, Word action,
                    std::span<const ArgumentColumn> columns);

}  // namespace brainyard
