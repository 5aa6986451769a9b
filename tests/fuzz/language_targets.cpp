// Expressions, the Lua rewriter and Lua patterns, each checked against a second way to get its result.
#include <algorithm>
#include <array>
#include <cmath>
#include <lua.hpp>
#include <numeric>

#include "core/expr/expression.hpp"
#include "core/load/json.hpp"
#include "core/lua/pattern.hpp"
#include "core/lua/rewrite.hpp"
#include "core/value/text.hpp"
#include "tests/fuzz/examples.hpp"
#include "tests/support/notation.hpp"

namespace brainyard::fuzz {
namespace {

// In each row, each variable holds another of a set of awkward values.
class AwkwardAgents final : public VariableBinder, public Environment, public ColumnEnvironment {
 public:
  static constexpr std::size_t kRows = 16;

  VariableHandle bind(std::string_view key) override { return key.empty() ? 0 : key.back() % kRows; }
  const Value* column(VariableHandle handle) override { return values().data() + handle; }
  const Value& variable(VariableHandle handle) override { return column(handle)[row]; }
  const Value& entity(std::uint64_t id, std::string_view key) override {
    return variable((id + bind(key)) % kRows);
  }
  void read_variable(VariableHandle handle, std::span<const std::uint16_t> rows,
                     std::uint64_t* out) override {
    for (const std::uint16_t each : rows) *out++ = column(handle)[each].bits();
  }
  void read_fact(const BoundKey& key, std::span<const std::uint16_t> rows, const std::uint64_t* ids,
                 std::uint64_t* out) override {
    for (std::size_t at = 0; at < rows.size(); ++at) {
      row = rows[at];
      const std::optional<std::uint64_t> id = Borrowed(ids[at])->to_unsigned();
      out[at] = id ? entity(*id, key.text).bits() : kUndecided;
    }
  }
  bool has_event(std::string_view name) override { return name.size() % 2 == 0; }
  double random() override { return row % 2 == 0 ? 0 : std::nextafter(1.0, 0.0); }

  std::size_t row = 0;

 private:
  static const std::vector<Value>& values() {
    static const std::vector<Value> twice = [] {
      const Value some = test::value_of(
          "[0, 1, -1, 2.5, 1e308, 9007199254740992, 18446744073709551615, -9223372036854775808, null, false,"
          " true, '7', [1, 2], {x: 1, y: 2}]");
      std::vector<Value> all;
      while (all.size() < 2 * kRows) {
        all.insert(all.end(), some.as_list().begin(), some.as_list().end());
        all.insert(all.end(), {Value::number(NAN), Value::number(-INFINITY)});
      }
      return all;
    }();
    return twice;
  }
};

void fuzz_expression(std::string_view input) {
  AwkwardAgents agents;
  std::string error;
  const std::optional<Expression> expression = Expression::compile(input, agents, error);
  expect(expression.has_value() == error.empty(), "an expression either compiles or gets an error");
  if (!expression) return;

  std::array<std::uint16_t, AwkwardAgents::kRows> rows{}, yes{}, no{}, undecided{};
  std::iota(rows.begin(), rows.end(), 0);
  RowPartition parts{yes.data(), no.data(), undecided.data()};
  expression->partition(agents, rows, parts);
  expect(parts.yes_count + parts.no_count + parts.undecided_count == rows.size(), "each row is in one part");
  for (const std::uint16_t row : rows) {
    agents.row = row;
    Value result;
    std::string fault;
    const bool evaluated = expression->evaluate(agents, result, fault);
    const bool said_yes = std::count(yes.begin(), yes.begin() + parts.yes_count, row) > 0;
    const bool said_no = std::count(no.begin(), no.begin() + parts.no_count, row) > 0;
    expect(evaluated || !fault.empty(), "a fault says why");
    expect(!(said_yes || said_no) || (evaluated && result.is_true() == said_yes),
           "many agents at once get what each would get alone", "row " + std::to_string(row));
  }
}

void add_expressions(const Value& json, Seeds& seeds) {
  if (json.as_string().find_first_of("<>=*+(") != std::string_view::npos)
    seeds.emplace_back(json.as_string());
  for (const Value& item : json.as_list()) add_expressions(item, seeds);
  for (const MapEntry& entry : json.as_map()) add_expressions(entry.value, seeds);
}

Seeds expression_seeds() {
  Seeds seeds = {"a // b % c ^ -d", "a << b | c >>> 2 & ~d", "a and b or not c ? a .. b : #c"};
  for (const SourceFile& file : checkout_files("trees", ".json"))
    add_expressions(parse_json_value(file.bytes), seeds);
  const std::string page = checkout_file("docs/reference/expressions.md");
  std::string_view rest = page;
  for (take_until(rest, " `"); !rest.empty(); take_until(rest, " `")) {
    const std::string code(take_until(rest, "`"));
    const bool is_name = code.find_first_not_of("abcdefghijklmnopqrstuvwxyz012") == std::string::npos;
    seeds.push_back(is_name ? "math." + code + "(a)" : code);
  }
  return seeds;
}

lua_State* plain_lua() {
  static lua_State* const state = [] {
    lua_State* const fresh = luaL_newstate();
    luaL_openlibs(fresh);
    return fresh;
  }();
  lua_settop(state, 0);
  return state;
}

// Empty if LuaJIT compiles it. It is never run.
std::string lua_syntax_error(std::string_view code) {
  lua_State* const state = plain_lua();
  return luaL_loadbufferx(state, code.data(), code.size(), "=", "t") == 0 ? "" : lua_tostring(state, -1);
}

void fuzz_rewriter(std::string_view input) {
  if (!is_valid_utf8(input)) return;
  const lua::Rewritten rewritten = lua::rewrite(input);
  expect(rewritten.code.empty() == has_errors(rewritten.diagnostics), "source is rewritten or gets an error");
  if (rewritten.code.empty() || !lua_syntax_error(input).empty()) return;
  // The added code takes some of a function's nesting, locals and registers.
  const std::string error = lua_syntax_error(rewritten.code);
  const bool passes_limit =
      error.find(" too ") != std::string::npos || error.find(" more than ") != std::string::npos;
  expect(error.empty() || passes_limit, "valid Lua stays valid", error + "\n" + rewritten.code);
}

void expect_luajit_agrees(std::string_view subject, std::string_view pattern, const lua::Match* match) {
  lua_State* const state = plain_lua();
  lua_getglobal(state, "string");
  lua_getfield(state, 1, "find");
  lua_remove(state, 1);
  lua_pushlstring(state, subject.data(), subject.size());
  lua_pushlstring(state, pattern.data(), pattern.size());
  if (lua_pcall(state, 2, LUA_MULTRET, 0) != 0) return;
  expect(lua_isnil(state, 1) == (match == nullptr), "a pattern matches where LuaJIT's does");
  if (!match) return;
  expect(lua_tointeger(state, 1) == match->whole.start + 1 &&
             lua_tointeger(state, 2) == match->whole.start + match->whole.length &&
             lua_gettop(state) == 2 + match->capture_count,
         "a match is LuaJIT's");
  for (int index = 0; index < match->capture_count; ++index) {
    const lua::Match::Span span = match->captures[index];
    std::size_t size = 0;
    const char* text = lua_tolstring(state, 3 + index, &size);
    expect(std::string_view(text, size) == (span.length == lua::Match::kPosition
                                                ? std::to_string(span.start + 1)
                                                : std::string(subject.substr(span.start, span.length))),
           "a capture is LuaJIT's");
  }
}

// The first line is the pattern, and the rest is the subject.
void fuzz_pattern(std::string_view subject) {
  constexpr double kBudget = 20000;
  const std::string_view line = take_until(subject, "\n");
  const std::vector<char> exact_copy(line.begin(), line.end());
  const std::string_view pattern(line.empty() ? "" : exact_copy.data(), exact_copy.size());
  lua::Match match{};
  lua::find_match(subject, pattern, subject.size() / 2, lua::Search::kPlain, kBudget, match);
  lua::find_match(subject, pattern, subject.size() / 2, lua::Search::kUnanchored, kBudget, match);
  const bool found = lua::find_match(subject, pattern, 0, lua::Search::kPattern, kBudget, match);
  // LuaJIT takes a zero byte for the end of a pattern.
  if (match.error || match.steps > kBudget || pattern.find('\0') != std::string_view::npos) return;
  expect_luajit_agrees(subject, pattern, found ? &match : nullptr);
}

Seeds pattern_seeds() {
  Seeds seeds;
  for (const char* pattern : {"^%s*(.-)%s*$", "(%a+)%.(%w+)", "%b()", "%f[%w]%w+", "()[^%d%]a-f]?()", "(.)%1",
                              "[%p%c%x%u%l%g%z]+", ".-.-.-x", "task"}) {
    seeds.push_back(std::string(pattern) + "\n brainyard.task(\"Go\", (bb)) ");
  }
  return seeds;
}

}  // namespace

std::vector<Target> language_targets() {
  return {{"expression", fuzz_expression, expression_seeds, 400},
          {"rewriter", fuzz_rewriter, script_seeds, 150},
          {"pattern", fuzz_pattern, pattern_seeds, 600}};
}

}  // namespace brainyard::fuzz
