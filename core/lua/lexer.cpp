#include "core/lua/lexer.hpp"

#include <algorithm>

namespace brainyard::lua {
namespace {

// `goto` is left out: LuaJIT takes it as a name unless a name follows it.
constexpr std::string_view kKeywords[] = {"and", "break",    "do",     "else", "elseif", "end",   "false",
                                          "for", "function", "if",     "in",   "local",  "nil",   "not",
                                          "or",  "repeat",   "return", "then", "true",   "until", "while"};

constexpr std::string_view kLongSymbols[] = {"...", "..", "==", "~=", "<=", ">=", "::", "//", "<<",
                                             ">>",  "!=", "&&", "||", "+=", "-=", "*=", "/="};

// No-break, ideographic, zero-width, and a stray byte-order mark.
constexpr std::string_view kWideSpaces[] = {"\xC2\xA0", "\xE3\x80\x80", "\xE2\x80\x8B", "\xEF\xBB\xBF"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_part(char c) {
  return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80) != 0;
}

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

class Lexer {
 public:
  explicit Lexer(std::string& source) : source_(source), bytes_(source.data()) {}

  Token next() {
    skip_blanks_and_comments();
    start_ = at_;
    const Token::Kind kind = scan();
    return {kind, scanned()};
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
  }
  std::string_view scanned() const { return source_.substr(start_, at_ - start_); }
  [[noreturn]] void fail(std::string message) const { throw Remark{scanned(), std::move(message)}; }

  // The character here, outside any string or comment.
  char peek_code() {
    if ((peek() & 0x80) == 0) return peek();
    for (const std::string_view space : kWideSpaces) {
      if (source_.substr(at_).starts_with(space)) std::fill_n(bytes_ + at_, space.size(), ' ');
    }
    return peek();
  }

  void skip_blanks_and_comments() {
    for (;;) {
      while (is_blank(peek_code())) ++at_;
      if (peek() != '-' || peek(1) != '-') return;
      start_ = at_;
      at_ += 2;
      if (!skip_long_brackets("comment")) at_ = std::min(source_.find('\n', at_), source_.size());
    }
  }

  bool skip_long_brackets(const std::string& what) {
    if (peek() != '[') return false;
    std::size_t level = 0;
    while (peek(level + 1) == '=') ++level;
    if (peek(level + 1) != '[') return false;
    const std::string closer = "]" + std::string(level, '=') + "]";
    const std::size_t end = source_.find(closer, at_ + closer.size());
    if (end == std::string_view::npos) fail("this long " + what + " is never closed with " + closer);
    at_ = end + closer.size();
    return true;
  }

  Token::Kind scan() {
    if (at_ == source_.size()) return Token::Kind::kEnd;
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return scan_number();
    if (is_name_part(peek())) return scan_name();
    if (peek() == '"' || peek() == '\'') return scan_string();
    if (skip_long_brackets("string")) return Token::Kind::kString;
    for (const std::string_view symbol : kLongSymbols) {
      if (source_.substr(at_).starts_with(symbol)) {
        at_ += symbol.size();
        return Token::Kind::kSymbol;
      }
    }
    if (peek() < ' ') fail("unexpected control character; a script must be Lua source text, not bytecode");
    ++at_;
    return Token::Kind::kSymbol;
  }

  Token::Kind scan_name() {
    while (is_name_part(peek_code())) ++at_;
    const bool reserved = std::binary_search(std::begin(kKeywords), std::end(kKeywords), scanned());
    return reserved ? Token::Kind::kKeyword : Token::Kind::kName;
  }

  Token::Kind scan_number() {
    const char exponent = peek() == '0' && (peek(1) | 0x20) == 'x' ? 'p' : 'e';
    char last = '\0';
    while (is_name_part(peek_code()) || peek() == '.' ||
           (last == exponent && (peek() == '+' || peek() == '-')))
      last = static_cast<char>(source_[at_++] | 0x20);
    // These suffixes would make the FFI's boxed numbers.
    if (last == 'l' || last == 'u' || last == 'i')
      fail("a number cannot have a suffix; for a 64-bit id, write brainyard.id(\"digits\")");
    return Token::Kind::kNumber;
  }

  Token::Kind scan_string() {
    const char quote = source_[at_++];
    while (peek() != quote) {
      if (at_ >= source_.size() || peek() == '\n') fail("this string is not closed on its line");
      if (source_[at_++] != '\\' || at_ == source_.size()) continue;
      if (source_[at_++] != 'z') continue;
      while (is_blank(peek())) ++at_;
    }
    ++at_;
    return Token::Kind::kString;
  }

  std::string_view source_;
  char* bytes_;
  std::size_t start_ = 0;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<Token> tokenize(std::string& source) {
  Lexer lexer(source);
  std::vector<Token> tokens;
  do {
    tokens.push_back(lexer.next());
  } while (tokens.back().kind != Token::Kind::kEnd);
  return tokens;
}

std::string_view plain_string(const Token& token) {
  const std::string_view text = token.text;
  if (token.kind != Token::Kind::kString || text[0] == '[' || text.find('\\') != std::string_view::npos)
    return {};
  return text.substr(1, text.size() - 2);
}

}  // namespace brainyard::lua
