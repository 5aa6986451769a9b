#include "core/value/value.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/value/name_table.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

TEST(Value, IntegersKeepEveryDigit) {
  for (const char* text :
       {"0", "-1", "9007199254740992", "9007199254740993", "-9223372036854775808", "18446744073709551615"}) {
    EXPECT_EQ(to_json(*parse_number(text)), text);
  }
}

TEST(Value, AwkwardDoublesBecomeTheNearestDouble) {
  EXPECT_EQ(parse_number("0.9868011474609375")->as_number(), 0.9868011474609375);
  EXPECT_EQ(to_json(*parse_number("0e100")), "0");
  EXPECT_EQ(parse_number("1234567890123456789012345678901234567890e-336")->as_number(),
            1.2345678901234568e-297);
  EXPECT_EQ(to_json(*parse_number("-0")), "-0.0");
  EXPECT_FALSE(parse_number(to_json(Value::number(1.8014398509481984e16)))->is_integer());
  for (const char* text : {"", "-", "1e999", "nan", "inf", "1x"}) EXPECT_FALSE(parse_number(text)) << text;
}

TEST(Value, NoNaNCanPassForAPointer) {
  const Value hostile = Value::number(std::bit_cast<double>(0x7FFC000000001000ULL));
  EXPECT_TRUE(hostile.is_number());
  EXPECT_FALSE(hostile.is_sendable());
}

TEST(Value, MapKeysAreSortedAndTheLastDuplicateWins) {
  const Value map = Value::map({{Value::string("b"), Value::number(1)},
                                {Value::string("10"), Value::number(2)},
                                {Value::number(9), Value::number(3)},
                                {Value::string("b"), Value::number(4)},
                                {Value::string("010"), Value::number(5)}});
  EXPECT_EQ(to_json(map), R"({"9":3,"10":2,"010":5,"b":4})");
  EXPECT_EQ(map.field(Value::number(10)), Value::number(2));
  EXPECT_EQ(map.field("9"), Value::number(3));
  EXPECT_TRUE(map.field("").is_null());
  EXPECT_EQ(to_json(map.with_field(Value::string("10"), {})), R"({"9":3,"010":5,"b":4})");
}

TEST(Value, EqualityIsByContent) {
  const auto sample = [] { return Value::list({Value::string("狼"), Value::integer(INT64_MIN)}); };
  EXPECT_EQ(sample(), sample());
  EXPECT_NE(Value::integer(9007199254740993), Value::number(9007199254740992.0));
  EXPECT_EQ(Value::integer(1LL << 60), Value::number(std::ldexp(1, 60)));
  EXPECT_NE(Value::boolean(false), Value());
}

TEST(Value, KnowsItsDepthAndWhetherItCanBeSent) {
  const Value nested = Value::list({Value::list({Value::number(INFINITY)})});
  EXPECT_EQ(nested.depth(), 2U);
  EXPECT_FALSE(nested.is_sendable());
  EXPECT_FALSE(Value::string("\xED\xA0\x80").is_sendable());
  EXPECT_TRUE(Value::string("\xF0\x9F\x90\xBA").is_sendable());
}

TEST(Text, JsonIsAlwaysValid) {
  EXPECT_EQ(to_json(Value::string(std::string_view("a\n\"\0\xFF", 5))), "\"a\\n\\\"\\u0000\xEF\xBF\xBD\"");
  EXPECT_EQ(to_json(Value::number(-INFINITY)), "\"-inf\"");
}

TEST(Text, SuggestsOnlyNamesThatAreClose) {
  const std::string_view names[] = {"set", "spawn", "Sequence"};
  EXPECT_EQ(nearest_name("sett", names), "set");
  EXPECT_EQ(nearest_name("sequnece", names), "Sequence");
  EXPECT_EQ(nearest_name("banana", names), std::nullopt);
}

TEST(NameTable, NumbersStayTheSameAsItGrows) {
  NameTable table;
  for (std::uint32_t i = 0; i < 40; ++i) EXPECT_EQ(table.intern(std::to_string(i)), i);
  for (std::uint32_t i = 0; i < 40; ++i) EXPECT_EQ(table.find(std::to_string(i)), i);
  table.clear();
  EXPECT_EQ(table.find("3"), std::nullopt);
}

}  // namespace
}  // namespace brainyard
