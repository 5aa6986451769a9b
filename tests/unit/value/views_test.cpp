// Views and lasting strings, which must be told from boxed values by nothing but their cost.
#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "core/value/text.hpp"
#include "core/value/value_store.hpp"
#include "tests/support/notation.hpp"

namespace brainyard::test {
namespace {

void expect_alike(const Value& unboxed, const Value& boxed) {
  ASSERT_FALSE(unboxed.is_counted());
  ASSERT_TRUE(boxed.is_counted());
  EXPECT_EQ(unboxed, boxed);
  EXPECT_EQ(boxed, unboxed);
  EXPECT_EQ(unboxed.type(), boxed.type());
  EXPECT_EQ(to_json(unboxed), to_json(boxed));
  EXPECT_EQ(unboxed.bytes(), boxed.bytes());
  EXPECT_EQ(unboxed.footprint(), boxed.footprint());
  EXPECT_EQ(unboxed.depth(), boxed.depth());
  EXPECT_EQ(unboxed.to_unsigned(), boxed.to_unsigned());
}

TEST(Views, AreLikeTheBoxedValueInEveryMeasure) {
  ValueStore store;
  expect_alike(store.list(std::array{1.0, -2.5}), value_of("[1, -2.5]"));
  expect_alike(store.list(std::array{1.0, 2.0, 3.0}), value_of("[1, 2, 3]"));
  expect_alike(store.list(std::array{1.0, 2.0, 3.0, 4.0}), value_of("[1, 2, 3, 4]"));
  expect_alike(store.axes(std::array{1.0, 2.0}), value_of("{x: 1, y: 2}"));
  expect_alike(store.axes(std::array{1.0, 2.0, 3.0}), value_of("{z: 3, x: 1, y: 2}"));
  expect_alike(store.unsigned_integer(UINT64_MAX), Value::unsigned_integer(UINT64_MAX));
  EXPECT_NE(store.list(std::array{1.0, 2.0}), store.axes(std::array{1.0, 2.0}));
  EXPECT_NE(store.unsigned_integer(1ULL << 63), Value::integer(INT64_MIN));
}

TEST(Views, NeverHoldWhatCannotBeSent) {
  ValueStore store;
  for (const double odd : {std::nan(""), HUGE_VAL}) {
    EXPECT_FALSE(store.list(std::array{1.0, odd}).is_sendable());
    EXPECT_FALSE(store.axes(std::array{odd, 1.0}).is_sendable());
  }
}

TEST(Views, AMapKeepsThemInsideItselfAndMeasuresAsIfTheyWereBoxes) {
  ValueStore store;
  std::vector<MapEntry> entries;
  entries.push_back({Value::string("pos"), store.axes(std::array{4.0, 5.0})});
  entries.push_back({store.unsigned_integer(UINT64_MAX), store.list(std::array{1.0, 2.0, 3.0})});
  entries.push_back({Value::integer(INT64_MIN), store.unsigned_integer(1ULL << 63)});
  Value map = Value::map(std::move(entries));
  store.clear();
  std::fill_n(store.take(16), 16, 0);
  EXPECT_EQ(to_json(map), R"({"-9223372036854775808":9223372036854775808,"18446744073709551615":[1,2,3],)"
                          R"("pos":{"x":4,"y":5}})");

  std::vector<Value> boxed_parts;
  for (const MapEntry& entry : map.as_map()) boxed_parts.insert(boxed_parts.end(), {entry.key, entry.value});
  const Value list = Value::list(std::move(boxed_parts));
  EXPECT_EQ(map.bytes(), list.bytes());
  EXPECT_EQ(map.footprint(), list.footprint());
  EXPECT_EQ(map.depth(), 2U);

  const Value pos = map.field("pos");
  map = map.with_field(map.as_map()[1].key, map.field("pos")).with_field(Value::string("pos"), {});
  EXPECT_EQ(to_json(map),
            R"({"-9223372036854775808":9223372036854775808,"18446744073709551615":{"x":4,"y":5}})");
  EXPECT_EQ(to_json(pos), R"({"x":4,"y":5})");
}

TEST(Views, ACopyOutlivesTheStoreAndSoDoesAListMadeOfThem) {
  ValueStore store;
  const Value view = store.list(std::array{1.0, 2.0, 3.0});
  Value copy;
  copy = view;
  std::vector<Value> items;
  items.push_back(store.unsigned_integer(UINT64_MAX));
  items.push_back(store.axes(std::array{4.0, 5.0}));
  const Value list = Value::list(std::move(items));
  store.clear();
  std::fill_n(store.take(16), 16, 0);
  EXPECT_EQ(to_json(copy), "[1,2,3]");
  EXPECT_EQ(to_json(list), R"([18446744073709551615,{"x":4,"y":5}])");
}

TEST(Views, StayValidAsTheStoreGrowsAndMoves) {
  ValueStore store;
  std::vector<Value> views;
  for (std::uint64_t at = 0; at < 20000; ++at) views.push_back(store.unsigned_integer(UINT64_MAX - at));
  const ValueStore moved = std::move(store);
  for (std::uint64_t at = 0; at < views.size(); ++at) ASSERT_EQ(views[at].to_unsigned(), UINT64_MAX - at);
}

TEST(LastingStrings, EqualOneThatWasMadeBeforeThem) {
  const Value before = Value::string("made before it lasted");
  expect_alike(Value::lasting_string("made before it lasted"), before);
}

TEST(LastingStrings, AGamesStringLastsOnlyOnceItIsRepeated) {
  EXPECT_TRUE(Value::repeated_string("sent again and again").is_counted());
  for (int time = 0; time < 100; ++time) Value::repeated_string("sent again and again");
  EXPECT_FALSE(Value::repeated_string("sent again and again").is_counted());
  for (int name = 0; name < 100000; ++name)
    ASSERT_TRUE(Value::repeated_string("player " + std::to_string(name)).is_counted());
}

TEST(LastingStrings, ThreadsThatEnterTheSameWordsAgreeOnThem) {
  std::array<std::vector<Value>, 2> words;
  const auto enter = [](std::vector<Value>& out) {
    for (int word = 0; word < 500; ++word)
      out.push_back(Value::lasting_string("word " + std::to_string(word)));
  };
  std::thread other(enter, std::ref(words[1]));
  enter(words[0]);
  other.join();
  EXPECT_EQ(words[0], words[1]);
}

}  // namespace
}  // namespace brainyard::test
