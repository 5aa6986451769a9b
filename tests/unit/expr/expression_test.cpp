#include "core/expr/expression.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "core/value/name_table.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// A table of agents, of which evaluate() sees `row`.
struct Agents final : VariableBinder, Environment, ColumnEnvironment {
  VariableHandle bind(std::string_view key) override { return keys.intern(key); }
  const Value* column(VariableHandle handle) override {
    const auto found = columns.find(keys[handle]);
    return found == columns.end() ? nullptr : found->second.data();
  }
  const Value& variable(VariableHandle handle) override {
    const Value* values = column(handle);
    if (values && !values[row].is_null()) return values[row];
    return shared.field(keys[handle]);
  }
  const Value& entity(std::uint64_t id, std::string_view key) override {
    return entities.field(Value::unsigned_integer(id)).field(key);
  }
  void read_variable(VariableHandle handle, std::span<const std::uint16_t> rows,
                     std::uint64_t* out) override {
    for (const std::uint16_t each : rows) {
      row = each;
      *out++ = variable(handle).bits();
    }
  }
  void read_fact(const BoundKey& key, std::span<const std::uint16_t> rows, const std::uint64_t* ids,
                 std::uint64_t* out) override {
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const std::optional<std::uint64_t> id = Borrowed(ids[at])->to_unsigned();
      out[at] = id ? entity(*id, key.text).bits() : ids[at] == Value::kNullBits ? ids[at] : kUndecided;
    }
  }
  bool has_event(std::string_view name) override {
    return name == "hit" || name == "door.open" || name == "a b";
  }
  double random() override {
    ++draws;
    return next_draw;
  }

  NameTable keys;
  std::map<std::string, std::vector<Value>> columns;
  Value shared, entities;
  std::size_t row = 0;
  double next_draw = 0;
  int draws = 0;
};

struct Example {
  std::string text;
  std::string outcome;
};

class ExpressionTest : public testing::Test {
 protected:
  Expression compile(const std::string& text) {
    std::string error;
    std::optional<Expression> expression = Expression::compile(text, agents_, error);
    if (!expression) throw std::invalid_argument(error);
    return *expression;
  }
  Value literal(const std::string& text) { return *compile(text).constant(); }
  void given(const std::string& map) { agents_.shared = literal(map); }

  // The value as JSON, or the message of the fault or the syntax error.
  std::string outcome(const std::string& text) {
    std::string message;
    Value value;
    const std::optional<Expression> expression = Expression::compile(text, agents_, message);
    return expression && expression->evaluate(agents_, value, message) ? to_json(value) : message;
  }
  void expect(const std::vector<Example>& examples) {
    for (const Example& example : examples) EXPECT_EQ(outcome(example.text), example.outcome) << example.text;
  }

  Agents agents_;
};

TEST_F(ExpressionTest, PrecedenceIsLuas) {
  expect({{"1 + 2 * 3", "7"},
          {"(1 + 2) * 3", "9"},
          {"10 - 3 - 2", "5"},
          {"2 ^ 3 ^ 2", "512"},
          {"-2 ^ 2", "-4"},
          {"2 ^ -1", "0.5"},
          {"not 1 == 2", "false"},
          {"1 .. 2 + 3", "\"15\""},
          {"1 | 2 == 3", "true"},
          {"1 | 6 ~ 3 & 2", "5"},
          {"1 << 2 + 1", "8"},
          {"true or false and false", "true"},
          {"#'ab' + 1", "3"},
          {"false ? 1 : nil ? 2 : 3", "3"},
          {"1 or 2 ? 3 : 4", "3"},
          {"1 ? false ? 1 : 2 : 3", "2"}});
}

TEST_F(ExpressionTest, BothSpellingsMeanTheSame) {
  given("{a = 1, b = 2}");
  expect({{"a ~= b and not c or d", "true"},
          {"a != b && !c || d", "true"},
          {"a === 1 && b !== 1", "true"},
          {"c == null and c == nil", "true"},
          {"'a != b && c'", "\"a != b && c\""},
          {"a -- why\n + b -- so", "3"}});
}

TEST_F(ExpressionTest, OnlyNilAndFalseAreFalseAndLogicGivesAnOperand) {
  given("{zero = 0, empty = '', no = false, list = [1]}");
  expect({{"zero and empty and 'yes'", "\"yes\""},
          {"no or unset", "null"},
          {"unset or no", "false"},
          {"zero ? 1 : 2", "1"},
          {"no and list + 1", "false"},
          {"zero or list + 1", "0"},
          {"no ? list + 1 : 2", "2"}});
}

TEST_F(ExpressionTest, DivisionRoundsDownAndTheRemainderTakesTheDivisorsSign) {
  expect({{"7 / 2", "3.5"},
          {"7 // 2", "3"},
          {"-7 // 2", "-4"},
          {"-7 % 3", "2"},
          {"7 % -3", "-2"},
          {"5.5 % 2", "1.5"},
          {"-5.5 % 2", "0.5"},
          {"7.5 // 2", "3"},
          {"1 / 0 == math.huge", "true"},
          {"math.fmod(-7, 3)", "-1"},
          {"0 * -1", "0"},
          {"-0", "0"},
          {"math.ceil(-0.5)", "0"},
          {"0/0 == 0/0", "false"},
          {"0/0 ~= 0/0", "true"},
          {"'10' + 1", "11"},
          {"'10' == 10", "false"}});
}

TEST_F(ExpressionTest, IntegersAreExactTo64Bits) {
  given("{id = 9007199254740993, top = 18446744073709551615}");
  expect({{"id == 9007199254740992", "false"},
          {"id > 9007199254740992", "true"},
          {"id + 2", "9007199254740995"},
          {"9007199254740992 + 1 == id", "true"},
          {"id % 10", "3"},
          {"id * 3 / 3 == id", "true"},
          {"-id // 2", "-4503599627370497"},
          {"top - 1", "18446744073709551614"},
          {"top < 2 ^ 64", "true"},
          {"top * top > 3e38", "true"},
          {"3 ^ 39", "4052555153018976267"},
          {"94906267 * 94906267", "9007199515875289"},
          {"-9223372036854775808 == math.mininteger", "true"},
          {"math.max(id - 1, id)", "9007199254740993"},
          {"math.floor(id)", "9007199254740993"},
          {"math.abs(-id)", "9007199254740993"},
          {"'#' .. top", "\"#18446744073709551615\""}});
}

TEST_F(ExpressionTest, BitOperatorsWorkOn64Bits) {
  expect({{"0xF0 & 0x3C", "48"},
          {"5 ~ 1", "4"},
          {"~0", "-1"},
          {"1 << 62", "4611686018427387904"},
          {"1 << 64", "0"},
          {"-1 >> 63", "1"},
          {"8 << -2", "2"},
          {"-1 >>> 28", "15"},
          {"0xFFFFFFFFFFFFFFFF | 0", "18446744073709551615"}});
}

TEST_F(ExpressionTest, ReadsNumbersAndStringsAsLuaAndJavaScriptWriteThem) {
  expect({{".5 + 5. + 1e1 + 25E-2 + 007", "22.75"},
          {"1..2", "\"12\""},
          {R"('it\'s' .. "\"\\\n")", R"("it's\"\\\n")"},
          {R"('\65\x42\u{72FC}\u72fc\uD83D\uDE00')", "\"AB狼狼😀\""},
          {"'apple' < 'banana'", "true"},
          {"len('狼')", "3"},
          {"[1, [2, 'x'], nil,]", R"([1,[2,"x"],null])"},
          {"{1, 2}", "[1,2]"},
          {"{b = 1, 'a b': 2, c = nil}", R"({"a b":2,"b":1})"},
          {"[1, {x: 2}] == [1, {x: 2}]", "true"}});
}

TEST_F(ExpressionTest, NamesMayBeInAnyScript) {
  given("{名字 = '狼', здоровье = {макс = 5}, len = 1, event = 2, entity = 3}");
  expect({{"名字\u3000==\u00A0'狼'", "true"}, {"здоровье.макс", "5"}, {"len + event + entity", "6"}});
}

TEST_F(ExpressionTest, ADottedNameIsTheLongestStoredKeyThenFields) {
  given("{'a.b' = {c = 1}, a = {b = {c = 2, d = 3}, e = {f = 4}}, 'Node.1' = 5, slots = {2 = 6}, hp = 7}");
  expect({{"a.b.c", "1"},
          {"a.b.d", "null"},
          {"a.e.f", "4"},
          {"a['b'].c", "2"},
          {"Node.1 + slots.2", "11"},
          {"hp.max", "null"},
          {"no.such.key", "null"},
          {"a.not", "null"}});
}

TEST_F(ExpressionTest, ListsCountFromZeroAndWhatIsAbsentIsUnset) {
  given("{target = [{x = 4}, {x = 5}], i = 1, threat = {9007199254740993 = 8}}");
  expect({{"target[0].x", "4"},
          {"target[i].x", "5"},
          {"target[2].x", "null"},
          {"target[-1]", "null"},
          {"target[#target - 1]['x']", "5"},
          {"unset[0].x", "null"},
          {"target[unset]", "null"},
          {"threat[9007199254740993]", "8"},
          {"len(threat)", "1"},
          {"[[i, 'a' .. i]][0][1]", "\"a1\""}});
}

TEST_F(ExpressionTest, AnOrderComparisonWithAnUnsetValueIsFalse) {
  expect({{"x < 1", "false"},
          {"x >= 1", "false"},
          {"1 <= x", "false"},
          {"x > y", "false"},
          {"x < 'a'", "false"},
          {"x ~= 1", "true"},
          {"distance(x, [0, 0]) < 5", "false"}});
}

TEST_F(ExpressionTest, ReadsEntitiesEventsAndDistances) {
  given("{pos = [0, 0], target = 9}");
  agents_.entities = literal("{9 = {pos = {x = 3, y = 4}, 'gear.hand' = {damage = 2}}}");
  expect({{"distance(pos, entity(target).pos)", "5"},
          {"distance([1, 2, 2], pos)", "3"},
          {"entity(9).pos.y", "4"},
          {"entity(target).gear.hand.damage", "2"},
          {"entity(9)['pos'].x", "3"},
          {"entity(8).pos", "null"},
          {"entity(nobody).pos", "null"},
          {"event.hit and event.door.open and event['a b']", "true"},
          {"event.miss", "false"}});
  EXPECT_TRUE(compile("1 + entity(1).hp").reads_entities());
  EXPECT_FALSE(compile("hp").reads_entities());
}

TEST_F(ExpressionTest, HasTheMathLibrary) {
  expect({{"math.min(3, 1, 2) + math.max(3, 5)", "6"},
          {"math.sqrt(16) + math.pow(2, 3)", "12"},
          {"[math.floor(-1.5), math.ceil(1.2), math.modf(-1.7), math.round(2.5), math.round(-2.5)]",
           "[-2,2,-1,3,-2]"},
          {"[math.log(8, 2), math.log10(1000), math.log(math.exp(0))]", "[3,3,0]"},
          {"[math.deg(math.atan(1)), math.deg(math.atan2(1, 0)), math.rad(180) == math.pi]", "[45,90,true]"},
          {"[math.sin(0), math.cos(0), math.tan(0), math.asin(0), math.acos(1)]", "[0,1,0,0,0]"},
          {"[math.clamp(7, 0, 5), math.clamp(-1, 0, 5), math.sign(-3)]", "[5,0,-1]"},
          {"[math.tointeger(3.0), math.tointeger(3.5), math.type(1), math.type(1.5), math.ult(1, -1)]",
           R"([3,null,"integer","float",true])"}});
}

TEST_F(ExpressionTest, RandomDrawsOnceFromTheAgentsStreamAndIncludesBothEnds) {
  expect({{"[math.random(), math.random(6), math.random(-2, 2)]", "[0,1,-2]"}});
  agents_.next_draw = std::nextafter(1.0, 0.0);
  expect({{"[math.random(6), math.random(-2, 2)]", "[6,2]"}});
  EXPECT_EQ(agents_.draws, 5);
  EXPECT_TRUE(compile("1 + math.random(6)").draws_random());
  EXPECT_EQ(compile("math.random()").constant(), nullptr);
}

TEST_F(ExpressionTest, FoldsConstants) {
  EXPECT_EQ(to_json(literal("[2 * math.max(1, 3), 'a' .. 1][0]")), "6");
  EXPECT_EQ(to_json(literal("false and hp or 1 > 2 ? hp : 4")), "4");
  EXPECT_EQ(agents_.keys.size(), 0);
  EXPECT_EQ(compile("hp + 1").constant(), nullptr);
  EXPECT_EQ(compile("1 // 0").constant(), nullptr);
}

TEST_F(ExpressionTest, AFaultNamesTheOperand) {
  given("{hp = [1], name = 'wolf', n = 0, half = 0.5}");
  expect({{"hp + 1 > 0", "`hp` is a list, but `+` needs a number"},
          {"2 * self.mana", "`self.mana` is unset, but `*` needs a number"},
          {"name < 3", "`name` is \"wolf\", but `<` needs a number"},
          {"5 % (n * 2)", "`(n * 2)` is 0, but `%` needs a divisor other than 0"},
          {"1 & half", "`half` is 0.5, but `&` needs a whole number"},
          {"'a' .. hp", "`hp` is a list, but `..` needs a string or a number"},
          {"#n", "`n` is 0, but `#` needs a list, a map or a string"},
          {"hp[0].x", "`hp[0]` is 1, but `[]` needs a list or a map"},
          {"hp[half]", "`half` is 0.5, but `[]` needs a whole number as a list's index"},
          {"entity(name).hp", "`name` is \"wolf\", but `entity` needs an id: a whole number from 0"},
          {"math.max(1, true)", "`true` is true, but `math.max` needs a number"},
          {"math.random(n)", "`n` is 0, but `math.random` needs a range that is not empty"},
          {"distance([0, 0], hp)",
           "`hp` is a list, but `distance` needs a point: [x, y], [x, y, z] or a map of those"}});
}

TEST_F(ExpressionTest, ASyntaxErrorNamesItsPlace) {
  expect(
      {{"hp <", "at the end of `hp <`: expected a value"},
       {"", "at the end of ``: expected a value"},
       {"(a", "at the end of `(a`: expected `)`"},
       {"名字 = 1", "at character 4 of `名字 = 1`: write `==` to compare"},
       {"血量＞5", "at character 3 of `血量＞5`: write `>` for `＞`"},
       {"a b", "at character 3 of `a b`: expected an operator, not `b`"},
       {"a @", "at character 3 of `a @`: unexpected `@`"},
       {"3x", "at character 1 of `3x`: `3x` is not a number"},
       {"'abc", "at character 1 of `'abc`: this string is never closed"},
       {"'\\q'", "at character 3 of `'\\q'`: this escape is not valid; a backslash itself is written `\\\\`"},
       {"abs(1)", "at character 1 of `abs(1)`: there is no function `abs`; did you mean `math.abs`?"},
       {"len(1, 2)", "at character 1 of `len(1, 2)`: `len` takes 1 argument, not 2"},
       {"math.random", "at the end of `math.random`: expected `(` after `math.random`"},
       {"entity(1)", "at the end of `entity(1)`: expected a key, as in `entity(id).hp`"},
       {"a\xFF", "the expression is not valid UTF-8"}});
}

std::string repeated(const std::string& text, std::size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_F(ExpressionTest, NestingLengthAndGrowthAreBounded) {
  given("{x = 1}");
  EXPECT_EQ(outcome(repeated("x+(", 49) + "x" + repeated(")", 49)), "50");
  EXPECT_EQ(outcome("x" + repeated("+x", 500)), "501");
  EXPECT_EQ(outcome(repeated("(", 100) + "x" + repeated(")", 100)), "1");
  EXPECT_TRUE(outcome(repeated("(", 101) + "x" + repeated(")", 101)).ends_with("nested more than 100 deep"));
  EXPECT_EQ(outcome("#[" + repeated("x,", 30000) + "]"), "30000");
  for (const char* opener : {"(", "[", "not ", "x^", "x?x:", "len("}) {
    EXPECT_TRUE(outcome(repeated(opener, 10000)).ends_with("nested more than 100 deep")) << opener;
  }
  EXPECT_TRUE(outcome("x" + repeated("+x", 501)).ends_with("more than 500 operators in a chain"));
  EXPECT_TRUE(outcome("x" + repeated(".x", 32)).ends_with("a name has more than 32 parts"));
  EXPECT_TRUE(outcome(repeated(" ", 65536) + "x").ends_with("longer than 64 KiB"));
  agents_.columns["s"] = {Value::string(std::string(1 << 19, 'a'))};
  EXPECT_EQ(outcome("#(s .. s)"), "1048576");
  EXPECT_TRUE(outcome("s .. s .. 1").ends_with("needs its result to fit in 1 MiB"));
}

TEST_F(ExpressionTest, AnyJumbleOfTokensGivesAValueOrAMessage) {
  const std::vector<std::string> pieces = {"x", "1", ".", "e",  "-",  "(",     ")",      "[",       "]",
                                           "{", "}", "'", "\\", "u",  ",",     "=",      "?",       ":",
                                           "^", "#", " ", "0x", "狼", "event", "entity", "math.max"};
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (auto count = random() % 8; count > 0; --count) text += pieces[random() % pieces.size()];
    const std::string result = outcome(text);
    ASSERT_TRUE(!result.empty() && is_valid_utf8(result)) << text;
  }
}

TEST_F(ExpressionTest, WholeNumberArithmeticMatches128BitIntegers) {
  const Expression all = compile("[a + b, a - b, a // b, a % b, a < b]");
  std::mt19937_64 random(2);
  for (int round = 0; round < 3000; ++round) {
    const auto draw = [&] { return static_cast<std::int64_t>(random()) >> (1 + random() % 63); };
    const std::int64_t a = draw(), b = draw() | 1;
    const auto rest = static_cast<std::int64_t>((static_cast<__int128>(a % b) + b) % b);
    agents_.columns = {{"a", {Value::integer(a)}}, {"b", {Value::integer(b)}}};
    Value result;
    std::string fault;
    ASSERT_TRUE(all.evaluate(agents_, result, fault)) << fault;
    ASSERT_EQ(to_json(result), to_json(Value::list({Value::integer(a + b), Value::integer(a - b),
                                                    Value::integer((a - rest) / b), Value::integer(rest),
                                                    Value::boolean(a < b)})))
        << a << ", " << b;
  }
}

class PartitionTest : public ExpressionTest {
 protected:
  struct Sorted {
    std::vector<std::uint16_t> yes, no, undecided;
  };

  Sorted sort(const Expression& expression, const std::vector<std::uint16_t>& rows) {
    Sorted sorted{rows, rows, rows};
    RowPartition out{sorted.yes.data(), sorted.no.data(), sorted.undecided.data()};
    expression.partition(agents_, rows, out);
    sorted.yes.resize(out.yes_count);
    sorted.no.resize(out.no_count);
    sorted.undecided.resize(out.undecided_count);
    return sorted;
  }

  // One letter a row: y, n or ?.
  std::string verdicts(const std::string& text) {
    std::vector<std::uint16_t> rows(agents_.columns.begin()->second.size());
    std::iota(rows.begin(), rows.end(), 0);
    const Sorted sorted = sort(compile(text), rows);
    std::string letters(rows.size(), ' ');
    for (const std::uint16_t row : sorted.yes) letters[row] = 'y';
    for (const std::uint16_t row : sorted.no) letters[row] = 'n';
    for (const std::uint16_t row : sorted.undecided) letters[row] = '?';
    return letters;
  }

  void set_column(const std::string& name, const std::string& list) {
    const Value values = literal(list);
    agents_.columns[name].assign(values.as_list().begin(), values.as_list().end());
  }

  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string random_number(int depth) {
    if (depth == 0 || random_() % 3 == 0) {
      return pick({"a", "b", "c.d", "a", "b", "c.d", "0", "1", "3", "0.5", "2^52", "absent"});
    }
    if (random_() % 4 == 0) {
      const std::string one = random_number(depth - 1), other = random_number(depth - 1);
      return pick({"distance(a, b)", "entity(" + one + ").hp", "distance(b, entity(a).pos)", "a[" + one + "]",
                   "b.x", "math.max(" + one + ", " + other + ")", "(" + one + " or " + other + ")",
                   "(" + one + " and " + other + ")",
                   "(" + random_condition(depth - 1) + " ? " + one + " : " + other + ")"});
    }
    if (random_() % 8 == 0) return "(- " + random_number(depth - 1) + ")";
    return "(" + random_number(depth - 1) + pick({" + ", " - ", " * ", " / ", " // ", " % "}) +
           random_number(depth - 1) + ")";
  }

  std::string random_condition(int depth) {
    const auto part = [&] { return "(" + random_condition(depth - 1) + ")"; };
    switch (random_() % (depth == 0 ? 3 : 7)) {
      case 0:
        return pick({"a", "b", "c.d", "a == nil", "b ~= true", "false == a", "nil", "a == '3'", "a ~= b"});
      case 1:
      case 2:
        return random_number(depth) + pick({" < ", " <= ", " > ", " >= ", " == ", " ~= "}) +
               random_number(depth);
      case 3:
        return "not " + part();
      case 4:
        return part() + " ? " + part() + " : " + part();
      default:
        return part() + pick({" and ", " or "}) + part();
    }
  }

  void expect_block_agrees(const Expression& expression, std::span<const std::uint16_t> rows) {
    std::vector<std::uint64_t> results(rows.size());
    expression.evaluate_block(agents_, rows, results.data());
    for (std::size_t at = 0; at < rows.size(); ++at) {
      if (results[at] == kUndecided) continue;
      agents_.row = rows[at];
      Value value;
      std::string fault;
      ASSERT_TRUE(expression.evaluate(agents_, value, fault)) << expression.text() << ": " << fault;
      ASSERT_EQ(to_json(*Borrowed(results[at])), to_json(value))
          << expression.text() << " in row " << rows[at];
    }
  }

  std::mt19937 random_{3};
};

TEST_F(PartitionTest, DecidesWhatCannotFaultAndLeavesTheRest) {
  set_column("hp", "[5, 20, 50, nil, 'x', 9007199254740993]");
  set_column("seen", "[true, false, true, false, true, nil]");
  EXPECT_EQ(verdicts("hp < 20"), "ynnn??");
  EXPECT_EQ(verdicts("20 <= hp"), "nyyn??");
  EXPECT_EQ(verdicts("hp ~= 20"), "ynyyyy");
  EXPECT_EQ(verdicts("not seen"), "nynyny");
  EXPECT_EQ(verdicts("seen and -hp % 7 == 2"), "ynnn?n");
  EXPECT_EQ(verdicts("hp ~= nil"), "yyynyy");
  EXPECT_EQ(verdicts("absent < 1"), "nnnnnn");
  EXPECT_EQ(verdicts("hp == 'x'"), "nnnnyn");
  EXPECT_EQ(verdicts("hp == 9007199254740993"), "nnnnny");
  EXPECT_FALSE(compile("math.random() < 0.5").partitions());
}

TEST_F(PartitionTest, DecidesDistancesToEntities) {
  agents_.entities = literal("{7: {pos: [3, 4, 0]}, 18446744073709551615: {pos: {x: 0, y: 1}}}");
  set_column("pos", "[[0, 0, 0], [0, 0], {x: 0, y: 0}, nil, [0, 0], [0, 0], 'here']");
  set_column("target", "[7, 18446744073709551615, 7, 7, 8, nil, 7]");
  EXPECT_EQ(verdicts("distance(pos, entity(target).pos) < 5"), "nynnnn?");
  EXPECT_EQ(verdicts("distance(pos, entity(target).pos) == 5"), "ynynnn?");
  EXPECT_EQ(verdicts("entity(target).pos.y == 1"), "nynnnnn");
}

TEST_F(PartitionTest, AppendsToRowsThatAreAlreadySorted) {
  set_column("hp", "[5, 50]");
  std::uint16_t yes[3] = {7}, no[3] = {8}, undecided[3] = {9};
  const std::uint16_t rows[] = {1, 0};
  RowPartition out{yes, no, undecided, 1, 1, 1};
  compile("hp < 20").partition(agents_, rows, out);
  EXPECT_EQ(std::vector<int>(yes, yes + out.yes_count), (std::vector{7, 0}));
  EXPECT_EQ(std::vector<int>(no, no + out.no_count), (std::vector{8, 1}));
  EXPECT_EQ(std::vector<int>(undecided, undecided + out.undecided_count), std::vector{9});
}

TEST_F(PartitionTest, NeverDisagreesWithEvaluateAndKeepsTheOrder) {
  constexpr std::uint16_t kRows = 300;
  const Value awkward = literal(
      "[nil, true, false, '3', [], 0/0, math.huge, -math.huge, 2^53, 2^53 + 1, 1 - 2^53, 2^51, 1e300, "
      "5e-324, 0.1, [1, 2], [3, 4, 5], {x: 1, y: 2}, [math.huge, 0], 'a string that is too long to be a "
      "lasting one']");
  agents_.entities =
      literal("{1: {hp: 2, pos: [1, 1]}, 2: {hp: '3'}, 9007199254740993: {hp: 0, pos: {x: 1, y: 5}}}");
  given("{a = 1, c = {d = 2}}");
  for (const char* name : {"a", "b", "c.d"}) {
    std::vector<Value>& column = agents_.columns[name];
    while (column.size() < kRows) {
      const double small = (static_cast<double>(random_() % 17) - 8) / (random_() % 2 ? -1 : 2);
      column.push_back(random_() % 4 ? Value::number(small)
                                     : awkward.as_list()[random_() % awkward.as_list().size()]);
    }
  }
  std::size_t decided = 0, total = 0;
  for (int round = 0; round < 400; ++round) {
    const Expression expression = compile(random_condition(round % 4));
    std::vector<std::uint16_t> rows;
    for (std::uint16_t row = 0; row < kRows; ++row) {
      if (random_() % 2) rows.push_back(row);
    }
    const Sorted sorted = sort(expression, rows);
    expect_block_agrees(round % 2 ? expression : compile(random_number(round % 4)),
                        std::span(rows).first(64));
    std::vector<std::uint16_t> all;
    for (const auto* list : {&sorted.yes, &sorted.no, &sorted.undecided}) {
      ASSERT_TRUE(std::is_sorted(list->begin(), list->end()));
      all.insert(all.end(), list->begin(), list->end());
      if (list == &sorted.undecided) break;
      for (const std::uint16_t row : *list) {
        agents_.row = row;
        Value value;
        std::string fault;
        ASSERT_TRUE(expression.evaluate(agents_, value, fault)) << expression.text() << ": " << fault;
        ASSERT_EQ(value.is_true(), list == &sorted.yes) << expression.text() << " in row " << row;
      }
    }
    std::sort(all.begin(), all.end());
    ASSERT_EQ(all, rows) << expression.text();
    decided += sorted.yes.size() + sorted.no.size();
    total += rows.size();
  }
  EXPECT_GT(decided, total / 2);
}

}  // namespace
}  // namespace brainyard
