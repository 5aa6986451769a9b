#include "core/engine/entities.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

namespace brainyard::test {
namespace {

void expect_same_facts(const Entities& entities, const Entities::Copy& copy, EntityId id,
                       const Variables& right) {
  std::vector<Entities::Fact> facts;
  copy.list(entities.find(id).value(), facts);
  ASSERT_EQ(facts.size(), right.size());
  auto fact = facts.begin();
  for (const auto& entry : right) {
    EXPECT_EQ(fact->key, entry.first);
    EXPECT_EQ(*fact++->value, entry.second);
    EXPECT_EQ(entities.get(id, entry.first), entry.second);
  }
}

// What compiled Lua would read.
void expect_true_shortcuts(const Entities& entities, const NameTable& slots) {
  for (Entities::Place place = 0; place < entities.size(); ++place) {
    const EntityId id = entities.id_at(place);
    if (entities.shortcuts().find(id) == Entities::kNowhere) continue;
    ASSERT_EQ(entities.shortcuts().find(id), place);
    for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
      const Value& value = entities.columns_by_slot()[slot][place];
      EXPECT_EQ(entities.get(id, slots[slot], slot), entities.get(id, slots[slot]));
      EXPECT_TRUE(value.is_null() || value == entities.get(id, slots[slot]));
    }
  }
}

TEST(Entities, ActAsAMapOfVariablesThroughCollisionsErasuresAndTooManyKeys) {
  std::mt19937_64 dice(7);
  const Value values[] = {{},
                          Value::number(1),
                          Value::number(2),
                          Value::string("a"),
                          Value::string("longer text"),
                          Value::unsigned_integer(UINT64_MAX),
                          Value::list({Value::number(1), Value::number(2)}),
                          Value::list({Value::number(3), Value::number(4), Value::number(5)})};
  const EntityId strides[] = {1, 1024, 1ULL << 58};
  NameTable slots;
  for (int key = 0; key < 90; key += 9) slots.intern("k" + std::to_string(key));
  Entities entities;
  std::map<EntityId, Variables> right;
  std::map<Variables::Outcome, int> outcomes;
  for (int turn = 0; turn < 20000; ++turn) {
    const EntityId stride = strides[dice() % 3];
    const EntityId id = dice() % 20 * stride + dice() % 2;
    if (dice() % 40 == 0) {
      ASSERT_EQ(entities.erase(id), right.erase(id) != 0);
      ASSERT_FALSE(entities.find(id));
      continue;
    }
    const std::string key = "k" + std::to_string(dice() % 90);
    const Value& value = values[dice() % std::size(values)];
    const Variables::Outcome outcome = right[id].set(key, value, 300);
    ++outcomes[outcome];
    const Entities::Place place = entities.find_or_add(id);
    ASSERT_EQ(entities.set(place, entities.key(key), value, 300), outcome);
    if (entities.needs_binding()) entities.bind(slots);
    if (turn % 500 != 0) continue;
    const Entities::Copy copy = entities.copy();
    std::vector<std::pair<EntityId, Entities::Place>> ids;
    for (const auto& entity : right) {
      ids.emplace_back(entity.first, entities.find(entity.first).value());
      expect_same_facts(entities, copy, entity.first, entity.second);
    }
    ASSERT_EQ(copy.by_id(), ids);
    expect_true_shortcuts(entities, slots);
  }
  EXPECT_EQ(outcomes.size(), 3U);
}

}  // namespace
}  // namespace brainyard::test
