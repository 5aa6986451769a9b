#include "core/engine/id_table.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace brainyard::test {
namespace {

TEST(IdTable, ActsAsAMapEvenForIdsThatAllCollide) {
  // With this one, the table's own multiplier gives 1.
  constexpr std::uint64_t kInverse = 0xF1DE83E19937733D;
  const auto colliding = [](std::uint64_t number) { return number * kInverse ^ number * kInverse >> 32; };
  std::mt19937_64 dice(3);
  IdTable table;
  std::map<std::uint64_t, std::uint64_t> right;
  for (std::uint64_t word = 1; word < 30000; ++word) {
    const std::uint64_t number = dice() % 1500, kind = dice() % 3;
    const std::uint64_t id = kind == 0 ? number : kind == 1 ? number << 40 : colliding(number);
    ASSERT_EQ(table.find(id), right.contains(id) ? right[id] : 0) << id;
    if (dice() % 4 == 0) {
      ASSERT_EQ(table.erase(id), right.erase(id) != 0);
    } else {
      ASSERT_EQ(table.replace(id, word), right.contains(id));
      if (!right.contains(id)) table.add(id, word);
      right[id] = word;
    }
  }
}

}  // namespace
}  // namespace brainyard::test
