// A tick's input as a recording stores it. The wire's encodings will not do: their time is not exact, and
// writing columns in them would cost a large world more than its tick.
#pragma once

#include "core/engine/snapshot_bytes.hpp"
#include "core/engine/tick_input.hpp"

namespace brainyard {

static_assert(std::endian::native == std::endian::little, "columns of numbers are copied as they are");

// These numbers are in the files, so they must not change.
enum StoredColumn : std::uint8_t { kMixedColumn, kDoubleColumn, kFloatColumn };
enum StoredAddressee : std::uint8_t { kEventToAgent, kEventToGroup, kEventToWorld };
// Ids are stored as runs of consecutive ones. A limit keeps a few bytes from standing for billions.
constexpr std::size_t kLongestIdRun = 128;

void write_input(ByteWriter& out, const TickInput& input);
// Unless `in` has failed, a world can safely take the result. Only its time is left to check.
TickInput read_input(ByteReader& in);

}  // namespace brainyard
