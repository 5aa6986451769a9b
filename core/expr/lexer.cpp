#include "core/expr/lexer.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/value/full_width.hpp"
#include "core/value/text.hpp"

namespace brainyard::expr {
namespace {

struct Spelling {
  std::string_view written;
  std::string_view meant;
};

constexpr Spelling kOtherSpellings[] = {{"===", "=="}, {"!==", "~="}, {"!=", "~="},
                                        {"&&", "and"}, {"||", "or"},  {"!", "not"}};
constexpr std::string_view kLongSymbols[] = {">>>", "==", "~=", "<=", ">=", "<<", ">>", "//", ".."};
constexpr std::string_view kShortSymbols = "+-*/%^#&|~<>=?:,()[]{}";
// The last three are the no-break space, the ideographic space and the byte order mark.
constexpr std::string_view kSpaces[] = {" ", "\t", "\n", "\r", "\u00A0", "\u3000", "\uFEFF"};
// What input methods and word processors type for punctuation. Taken as letters, they would quietly turn
// a comparison into the name of an unset variable.
constexpr Spelling kLookalikes[] = {
    {"“", "\""}, {"”", "\""}, {"‘", "'"},  {"’", "'"},  {"（", "("}, {"）", ")"}, {"【", "["}, {"】", "]"},
    {"［", "["}, {"］", "]"}, {"＜", "<"}, {"＞", ">"}, {"＝", "="}, {"！", "!"}, {"？", "?"}, {"：", ":"},
    {"，", ","}, {"。", "."}, {"＋", "+"}, {"－", "-"}, {"＊", "*"}, {"／", "/"}, {"＆", "&"}, {"｜", "|"},
    {"％", "%"}, {"≤", "<="}, {"≥", ">="}, {"≠", "!="}, {"×", "*"},  {"÷", "/"},  {"−", "-"},  {"–", "-"}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t space_length(std::string_view text) {
  for (const std::string_view space : kSpaces) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

const Spelling* find_lookalike(std::string_view text) {
  for (const Spelling& lookalike : kLookalikes) {
    if (text.starts_with(lookalike.written)) return &lookalike;
  }
  return nullptr;
}

// How many bytes at the start of `text` are letters of any script, digits, "_" or "$".
std::size_t word_length(std::string_view text) {
  std::size_t length = 0;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    if (is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$') continue;
    const std::string_view rest = text.substr(length);
    if (static_cast<unsigned char>(c) < 0x80 || space_length(rest) > 0 || find_lookalike(rest)) break;
  }
  return length;
}

std::optional<std::uint64_t> parse_digits(std::string_view digits, int base) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

bool is_hexadecimal(std::string_view text) { return text.starts_with("0x") || text.starts_with("0X"); }

std::optional<Value> number_value(std::string_view written) {
  const std::string text = without_full_width(written);
  const auto integer = is_hexadecimal(text) ? parse_digits(text.substr(2), 16) : parse_digits(text, 10);
  return integer ? Value::unsigned_integer(*integer) : parse_number(text);
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) {}

  std::vector<Token> split() {
    for (skip_blanks(); !rest_.empty(); skip_blanks()) tokens_.push_back(next());
    tokens_.push_back({Token::Kind::kEnd, rest_});
    return std::move(tokens_);
  }

 private:
  char peek(std::size_t ahead) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_blanks() {
    while (const std::size_t length = rest_.starts_with("--") ? rest_.find('\n') : space_length(rest_)) {
      take(length);
    }
  }

  // Tells the field in `slot.1` from the number in `2 * .1`.
  bool follows_an_operand() const {
    if (tokens_.empty()) return false;
    const Token& last = tokens_.back();
    return last.kind != Token::Kind::kSymbol || last.word == ")" || last.word == "]" || last.word == "}";
  }

  Token next() {
    const char first = rest_[0];
    if (is_digit(first) || (first == '.' && is_digit(peek(1)) && !follows_an_operand())) return number();
    if (is_digit(full_width_start(rest_))) {
      // A name may start with such a digit too, and stays a name.
      if (number_value(rest_.substr(0, number_length()))) return number();
    }
    if (first == '"' || first == '\'') return string();
    if (const std::size_t length = word_length(rest_)) return word(take(length));
    if (const std::size_t length = first == '.' ? word_length(rest_.substr(1)) : 0) {
      const std::string_view source = take(length + 1);
      return {Token::Kind::kField, source, source.substr(1)};
    }
    return symbol();
  }

  static Token word(std::string_view text) {
    if (text == "and" || text == "or" || text == "not") return {Token::Kind::kSymbol, text, text};
    if (text == "nil" || text == "null") return {Token::Kind::kLiteral, text};
    if (text == "true" || text == "false") {
      return {Token::Kind::kLiteral, text, {}, Value::boolean(text == "true")};
    }
    return {Token::Kind::kName, text, text};
  }

  Token symbol() {
    for (const auto& [written, meant] : kOtherSpellings) {
      if (rest_.starts_with(written)) return {Token::Kind::kSymbol, take(written.size()), meant};
    }
    for (const std::string_view text : kLongSymbols) {
      if (rest_.starts_with(text)) return {Token::Kind::kSymbol, take(text.size()), text};
    }
    if (const Spelling* lookalike = find_lookalike(rest_)) {
      throw SyntaxError{
          rest_, "write " + quote_source(lookalike->meant) + " for " + quote_source(lookalike->written)};
    }
    const std::string_view text = take(1);
    if (kShortSymbols.find(text) == std::string_view::npos) {
      throw SyntaxError{text, "unexpected " + quote_source(text)};
    }
    return {Token::Kind::kSymbol, text, text};
  }

  std::size_t number_length() const {
    std::size_t length = word_length(rest_);
    if (peek(length) == '.' && peek(length + 1) != '.') length += 1 + word_length(rest_.substr(length + 1));
    const bool exponent = !is_hexadecimal(rest_) && (rest_[length - 1] == 'e' || rest_[length - 1] == 'E');
    if (exponent && (peek(length) == '+' || peek(length) == '-')) {
      length += 1 + word_length(rest_.substr(length + 1));
    }
    return length;
  }

  Token number() {
    const std::string_view text = take(number_length());
    std::optional<Value> value = number_value(text);
    if (!value) throw SyntaxError{text, quote_source(text) + " is not a number"};
    return {Token::Kind::kLiteral, text, {}, std::move(*value)};
  }

  Token string() {
    const std::string_view start = rest_;
    const char quote = take(1)[0];
    std::string text;
    while (!rest_.empty()) {
      const char c = take(1)[0];
      if (c == quote) {
        return {Token::Kind::kLiteral, start.substr(0, start.size() - rest_.size()), {}, Value::string(text)};
      }
      if (c != '\\') {
        text += c;
      } else if (!rest_.empty()) {
        append_escape(text);
      }
    }
    throw SyntaxError{start, "this string is never closed"};
  }

  // Reads what follows a backslash: Lua's escapes, and JavaScript's \uXXXX.
  void append_escape(std::string& text) {
    constexpr std::string_view kLetters = "abfnrtv\\\"'/\n", kMeanings = "\a\b\f\n\r\t\v\\\"'/\n";
    const std::string_view place = rest_;
    const auto require = [place](std::optional<std::uint64_t> code, std::uint64_t most) {
      if (!code || *code > most || (*code >= 0xD800 && *code < 0xE000)) {
        throw SyntaxError{place, "this escape is not valid; a backslash itself is written `\\\\`"};
      }
      return *code;
    };
    if (is_digit(rest_[0])) {
      const std::size_t length = !is_digit(peek(1)) ? 1 : !is_digit(peek(2)) ? 2 : 3;
      text += static_cast<char>(require(parse_digits(take(length), 10), 0xFF));
      return;
    }
    const char letter = take(1)[0];
    if (letter == 'x') {
      text += static_cast<char>(require(parse_digits(take(2), 16), 0xFF));
    } else if (letter == 'u') {
      append_code_point(text, require(code_point(), 0x10FFFF));
    } else {
      text += kMeanings[require(kLetters.find(letter), kLetters.size())];
    }
  }

  std::optional<std::uint64_t> code_point() {
    if (peek(0) == '{') {
      const std::string_view digits = take(rest_.find('}')).substr(1);
      return take(1).empty() ? std::nullopt : parse_digits(digits, 16);
    }
    const auto high = parse_digits(take(4), 16);
    if (!high || *high >> 10 != 0xD800 >> 10 || take(2) != "\\u") return high;
    const auto low = parse_digits(take(4), 16);
    if (!low || *low >> 10 != 0xDC00 >> 10) return std::nullopt;
    return 0x10000 + ((*high & 0x3FF) << 10 | (*low & 0x3FF));
  }

  std::string_view rest_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> split_into_tokens(std::string_view text) { return Lexer(text).split(); }

std::string quote_source(std::string_view source) {
  constexpr std::size_t kMostBytes = 60;
  std::string quoted = "`";
  for (const char c : shortened(source, kMostBytes)) quoted += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  return quoted + "`";
}

}  // namespace brainyard::expr
