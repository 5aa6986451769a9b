#include "core/lua/token_reader.hpp"

namespace brainyard::lua {
namespace {

constexpr std::string_view kHookPrefix = "__by_";
constexpr int kMaxSyntaxLevels = 180;  // LuaJIT stops at 200.

constexpr std::pair<std::string_view, std::string_view> kMissingOperators[] = {
    {"//", "math.floor(a / b)"},
    {"&", "bit.band(a, b)"},
    {"|", "bit.bor(a, b)"},
    {"~", "bit.bxor(a, b) or bit.bnot(a)"},
    {"<<", "bit.lshift(a, n)"},
    {">>", "bit.rshift(a, n)"},
    {"!=", "a ~= b"},
    {"!", "not a"},
    {"&&", "a and b"},
    {"||", "a or b"},
    {"+=", "a = a + b"},
    {"-=", "a = a - b"},
    {"*=", "a = a * b"},
    {"/=", "a = a / b"}};

}  // namespace

void TokenReader::expected(const std::string& what) const {
  const std::string text(token_->text);
  for (const auto& [symbol, instead] : kMissingOperators) {
    if (token_->is(symbol)) fail("LuaJIT has no '" + text + "' operator; write " + std::string(instead));
  }
  if (token_->kind == Token::Kind::kEnd) fail("expected " + what + ", but the file ends");
  fail("expected " + what + ", but found " +
       (token_->kind == Token::Kind::kString ? "a string" : "'" + text + "'"));
}

bool TokenReader::accept(std::string_view word) {
  if (!token_->is(word)) return false;
  ++token_;
  return true;
}

std::string_view TokenReader::expect(std::string_view word) {
  if (!accept(word)) expected("'" + std::string(word) + "'");
  return token_[-1].text;
}

void TokenReader::close(std::string_view word, const Token* opener) {
  if (accept(word)) return;
  const auto line = 1 + std::count(source_.data(), opener->text.data(), '\n');
  expected("'" + std::string(word) + "' to close the '" + std::string(opener->text) + "' on line " +
           std::to_string(line));
}

std::string_view TokenReader::name() {
  if (token_->kind != Token::Kind::kName) expected("a name");
  if (token_->text.starts_with(kHookPrefix)) fail("names that start with __by_ are reserved");
  return token_++->text;
}

std::string_view TokenReader::new_variable() {
  if (token_->is("_ENV")) fail("LuaJIT has no _ENV; index the table by name, or give it to load()");
  return name();
}

void TokenReader::descend() {
  if (++level_ > kMaxSyntaxLevels) fail("this is nested too deeply");
}

}  // namespace brainyard::lua
