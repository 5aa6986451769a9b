#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "core/engine/agent_index.hpp"
#include "core/engine/column_memory.hpp"
#include "core/engine/snapshot_bytes.hpp"

namespace brainyard::test {
namespace {

// The index never follows the pointer.
Location location_numbered(std::uint64_t number) {
  return {reinterpret_cast<Chunk*>(64 * (1 + number / kChunkRows)), static_cast<Row>(number % kChunkRows)};
}

TEST(AgentIndex, AgreesWithAMapAsRangesOfIdsFillAndThinOut) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    AgentIndex index;
    std::map<AgentId, std::uint64_t> right;
    const auto check = [&](AgentId id) {
      const auto known = right.find(id);
      const Location expected = known == right.end() ? Location() : location_numbered(known->second);
      ASSERT_EQ(index.find(id).chunk, expected.chunk) << id;
      ASSERT_EQ(index.find(id).row, expected.row) << id;
    };
    for (int round = 0; round < 40; ++round) {
      // The second range wraps past the highest id.
      AgentId id = (random() % 2 ? 0 : UINT64_MAX - 2000) + random() % 3000;
      const std::uint64_t step = random() % 3 ? 1 : 1 + random() % 40;
      const bool adding = random() % 2;
      for (std::uint64_t left = random() % 2000; left > 0; --left, id += step) {
        if (adding) {
          index.place(id, location_numbered(right[id] = random() % 100000));
        } else if (random() % 200) {
          index.remove(id);
          right.erase(id);
        }
        check(id);
      }
      ASSERT_EQ(index.size(), right.size());
      for (const auto& entry : right) check(entry.first);
    }
  }
}

TEST(ByteWriter, WritesAColumnAsItWouldEachOfItsItems) {
  std::vector<std::int64_t> words;
  std::vector<Value> values = {Value(),
                               Value::string("text"),
                               Value::number(-0.0),
                               Value::number(5e-324),
                               Value::number(HUGE_VAL),
                               Value::number(NAN)};
  for (int bit = 0; bit < 64; ++bit) {
    for (const std::uint64_t near :
         {(1ULL << bit) - 1, 1ULL << bit, 0 - (1ULL << bit), 0x9E3779B97F4A7C15ULL >> bit, 0ULL}) {
      words.push_back(static_cast<std::int64_t>(near));
      values.push_back(Value::integer(words.back()));
      values.push_back(Value::number(static_cast<double>(near) / 4));
    }
  }
  std::vector<Row> rows(values.size());
  std::iota(rows.begin(), rows.end(), 0);
  ByteWriter singly, together;
  for (const std::int64_t word : words) singly.signed_number(word ^ 5);
  for (const Value& value : values) singly.value(value);
  together.signed_numbers(words.data(), std::span(rows).first(words.size()), 5);
  together.values(values.data(), rows);
  EXPECT_EQ(together.take(), singly.take());
}

TEST(ColumnMemory, BlocksNeverOverlap) {
  std::mt19937_64 random(1);
  std::map<const char*, ColumnBuffer<char>> blocks;
  for (int round = 0; round < 3000; ++round) {
    const std::size_t bytes = random() % 3 ? 8192 : 1 + random() % (random() % 8 ? 100000 : 1500000);
    ColumnBuffer<char> block = make_column_buffer<char>(bytes);
    block[0] = block[bytes - 1] = 1;
    const char* const start = block.get();
    const auto [at, is_new] = blocks.emplace(start, std::move(block));
    ASSERT_TRUE(is_new);
    if (const auto next = std::next(at); next != blocks.end()) {
      ASSERT_LE(start + bytes, next->first);
    }
    if (at != blocks.begin()) {
      ASSERT_LE(std::prev(at)->first + std::prev(at)->second.get_deleter().bytes, start);
    }
    if (random() % 5 < 2)
      blocks.erase(std::next(blocks.begin(), static_cast<long>(random() % blocks.size())));
  }
}

}  // namespace
}  // namespace brainyard::test
