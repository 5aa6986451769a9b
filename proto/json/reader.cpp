#include "proto/json/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "core/value/text.hpp"
#include "core/value/utf8.hpp"

namespace brainyard::json {
namespace {

// Up to this many digits make an integer that a double holds exactly.
constexpr std::ptrdiff_t kExactDigits = 15;
constexpr double kPowersOfTen[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_number(char c) { return is_digit(c) || c == '-'; }
bool is_exponent_mark(char c) { return c == 'e' || c == 'E'; }

// Adds digits to `number`, which may wrap, and returns where they end.
const char* take_digits(const char* at, const char* end, std::uint64_t& number) {
  for (; at != end && is_digit(*at); ++at) number = number * 10 + static_cast<unsigned>(*at - '0');
  return at;
}

struct DigitRun {
  unsigned length;
  std::uint64_t number;
};

// The digits that eight bytes of text start with. No branch depends on how many they are.
[[gnu::always_inline]] inline DigitRun leading_digits(const char* at) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  const std::uint64_t others =
      ((word + 0x4646464646464646) | (word - 0x3030303030303030)) & 0x8080808080808080;
  const auto length = static_cast<unsigned>(std::countr_zero(others)) / 8;
  word = word << (32 - 4 * length) << (32 - 4 * length);
  word = (word & 0x0F0F0F0F0F0F0F0F) * (10 << 8 | 1) >> 8;
  word = (word & 0x00FF00FF00FF00FF) * (100 << 16 | 1) >> 16;
  return {length, (word & 0x0000FFFF0000FFFF) * (10000ULL << 32 | 1) >> 32};
}

constexpr std::uint64_t kWholePowersOfTen[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};

// Gives where a plain whole number of up to 64 bits ends, or null if the text is anything else.
[[gnu::always_inline]] inline const char* take_unsigned(const char* first, const char* end,
                                                        std::uint64_t& number) {
  constexpr std::string_view kLargest = "18446744073709551615";
  const char* at = first;
  for (unsigned taken = 8; taken == 8;) {
    if (end - at < 8) {
      at = take_digits(at, end, number);
      break;
    }
    const DigitRun run = leading_digits(at);
    number = number * kWholePowersOfTen[run.length] + run.number;
    taken = run.length;
    at += taken;
  }
  const auto length = static_cast<std::size_t>(at - first);
  if (length == 0 || length > kLargest.size() || (*first == '0' && length > 1)) return nullptr;
  if (at != end && (*at == '.' || is_exponent_mark(*at))) return nullptr;
  // Twenty digits that start with 1 and have wrapped give less than 10^19.
  const bool wrapped = (length == kLargest.size()) & ((*first != '1') | (number < 10000000000000000000ULL));
  return wrapped ? nullptr : at;
}

// With up to kExactDigits both operands of the division are exact, so the quotient is the nearest double.
[[gnu::always_inline]] inline Value exact_quotient(std::uint64_t digits, std::size_t decimals,
                                                   bool negative) {
  const double magnitude = static_cast<double>(static_cast<std::int64_t>(digits)) / kPowersOfTen[decimals];
  return Value::number(
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) | std::uint64_t{negative} << 63));
}

}  // namespace

char Reader::peek_past_blanks() {
  while (at_ != end_ && (*at_ == ' ' || *at_ == '\t' || *at_ == '\r' || *at_ == '\n')) ++at_;
  return at_ == end_ ? '\0' : *at_;
}

bool Reader::open(char opener, char closer) {
  const char first = peek();
  if (first == opener) {
    ++at_;
    if (peek() != closer) return true;
    ++at_;
    return false;
  }
  if (first == '[' || first == '{') {
    const char* const start = at_++;
    if (peek() == (first == '[' ? ']' : '}')) {
      ++at_;
      return false;
    }
    at_ = start;
  }
  fail_type(opener == '[' ? "a list" : "an object");
}

std::string_view Reader::key() {
  if (peek() != '"') fail_syntax("a name in double quotes");
  const std::string_view name = string();
  if (peek() != ':') fail_syntax("\":\"");
  ++at_;
  return name;
}

std::string_view Reader::string() {
  if (peek() != '"') fail_type("a string");
  const char* const start = at_ + 1;
  const char* at = start;
  while (at != end_ && static_cast<signed char>(*at) >= ' ' && *at != '"' && *at != '\\') ++at;
  if (at == end_ || *at != '"') return string_with_escapes(start);
  at_ = at + 1;
  return {start, at};
}

std::string_view Reader::string_with_escapes(const char* start) {
  unescaped_.clear();
  for (at_ = start; at_ == end_ || *at_ != '"';) {
    if (at_ == end_) fail_syntax("a closing quote");
    if (static_cast<unsigned char>(*at_) < ' ') fail_syntax("an escape in place of a control character");
    if (*at_ == '\\') {
      append_escape();
    } else {
      unescaped_ += *at_++;
    }
  }
  if (!is_valid_utf8(unescaped_)) fail("a string is not valid UTF-8");
  ++at_;
  return unescaped_;
}

void Reader::append_escape() {
  if (!skip_word("\\u")) {
    const std::size_t known =
        ++at_ == end_ ? std::string_view::npos : std::string_view("\"\\/bfnrt").find(*at_);
    if (known == std::string_view::npos) fail_syntax("one of \"\\/bfnrtu after a backslash");
    unescaped_ += "\"\\/\b\f\n\r\t"[known];
    ++at_;
    return;
  }
  std::uint32_t code = hex_code_unit();
  if (code >> 10 == 0xD800 >> 10 && skip_word("\\u")) {
    const std::uint32_t low = hex_code_unit();
    if (low >> 10 == 0xDC00 >> 10) code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
  }
  if (code >= 0xD800 && code <= 0xDFFF) fail("half of a surrogate pair is not valid UTF-8");
  append_code_point(unescaped_, code);
}

std::uint32_t Reader::hex_code_unit() {
  std::uint32_t unit = 0;
  if (end_ - at_ < 4 || std::from_chars(at_, at_ + 4, unit, 16).ptr != at_ + 4)
    fail_syntax("four hex digits");
  at_ += 4;
  return unit;
}

bool Reader::skip_word(std::string_view word) {
  if (!std::string_view(at_, end_).starts_with(word)) return false;
  at_ += word.size();
  return true;
}

bool Reader::skip_null() { return peek() == 'n' && skip_word("null"); }

bool Reader::boolean() {
  peek();
  if (skip_word("true")) return true;
  if (!skip_word("false")) fail_type("true or false");
  return false;
}

// Most numbers in a game's perception have under eight digits on each side of the point.
[[gnu::always_inline]] inline Value Reader::any_number() {
  constexpr std::ptrdiff_t kMostRead = 1 + 8 + 1 + 8 + 1;
  if (end_ - at_ < kMostRead) return medium_number();
  const bool negative = *at_ == '-';
  const char* const first = at_ + negative;
  const DigitRun whole = leading_digits(first);
  if ((whole.length - 1 >= 7) | ((*first == '0') & (whole.length > 1))) return medium_number();
  const char* end = first + whole.length;
  DigitRun part{};
  if (*end == '.') {
    part = leading_digits(end + 1);
    if (part.length - 1 >= 7) return medium_number();
    end += 1 + part.length;
  }
  if (is_exponent_mark(*end)) return medium_number();
  at_ = end;
  return exact_quotient(whole.number * kWholePowersOfTen[part.length] + part.number, part.length, negative);
}

Value Reader::medium_number() {
  const bool negative = *at_ == '-';
  const char* const first = at_ + negative;
  std::uint64_t digits = 0;
  const char* at = take_digits(first, end_, digits);
  const std::ptrdiff_t whole = at - first;
  std::ptrdiff_t decimals = 0;
  if (at != end_ && *at == '.') {
    at = take_digits(at + 1, end_, digits);
    decimals = at - first - whole - 1;
    if (decimals == 0) return long_number();
  }
  if (whole > kExactDigits) return large_id_or_long_number();
  if (whole == 0 || whole + decimals > kExactDigits || (*first == '0' && whole > 1) ||
      (at != end_ && is_exponent_mark(*at))) {
    return long_number();
  }
  at_ = at;
  return exact_quotient(digits, decimals, negative);
}

Value Reader::large_id_or_long_number() {
  std::uint64_t number = 0;
  const char* const end = take_unsigned(at_, end_, number);
  if (!end) return long_number();
  at_ = end;
  return maker_.store.unsigned_integer(number);
}

Value Reader::long_number() {
  const auto expect_digits = [this] {
    if (at_ == end_ || !is_digit(*at_)) fail_syntax("a digit");
    at_ = std::find_if_not(at_, end_, is_digit);
  };
  const char* const start = at_;
  skip_word("-");
  if (!skip_word("0")) expect_digits();
  if (skip_word(".")) expect_digits();
  if (at_ != end_ && is_exponent_mark(*at_)) {
    ++at_;
    if (!skip_word("+")) skip_word("-");
    expect_digits();
  }
  std::optional<Value> number = parse_number({start, at_});
  if (!number) fail("a number is too large for a double");
  return std::move(*number);
}

double Reader::number() {
  if (!starts_number(peek())) fail_type("a number");
  return long_number().to_double();
}

[[gnu::always_inline]] inline std::uint64_t Reader::short_digits(std::uint64_t (Reader::*otherwise)()) {
  peek();
  std::uint64_t number = 0;
  const char* const at = take_unsigned(at_, end_, number);
  if (!at) return (this->*otherwise)();
  at_ = at;
  return number;
}

std::uint64_t Reader::whole_number() { return short_digits(&Reader::long_whole_number); }

std::uint64_t Reader::id() { return short_digits(&Reader::long_id); }

std::uint64_t Reader::long_whole_number() {
  if (!starts_number(peek())) fail_type("a whole number");
  const std::optional<std::uint64_t> number = long_number().to_unsigned();
  if (!number) fail(fmt::format("expected a whole number from 0 to {}", UINT64_MAX));
  return *number;
}

std::uint64_t Reader::long_id() {
  if (peek() != '"') return long_whole_number();
  const std::string_view text = string();
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    fail(fmt::format("expected a whole number from 0 to {}, not {}", UINT64_MAX, quote_name(text)));
  }
  return number;
}

void Reader::ids(std::vector<std::uint64_t>& out) {
  each_item([&] { out.push_back(short_digits(&Reader::long_id)); });
  budget_.spend(out.size() * sizeof(std::uint64_t));
}

void Reader::values(std::vector<Value>& out) {
  each_item([&] { out.push_back(starts_number(peek()) ? any_number() : value()); });
  budget_.spend(out.size() * sizeof(Value));
}

Value Reader::nested_value(std::uint64_t depth_left) {
  const char first = peek();
  if (starts_number(first)) return any_number();
  if (first == '"') return maker_.string(string());
  if (first == 't' || first == 'f') return Value::boolean(boolean());
  if (skip_null()) return {};
  if (first != '[' && first != '{') fail_syntax("a value");
  if (depth_left == 0) fail(describe_depth_limit(value_depth_), RefusalCode::kLimit);

  const std::size_t mark = maker_.mark();
  const auto add_value = [&] {
    maker_.add(starts_number(peek()) ? any_number() : nested_value(depth_left - 1));
  };
  if (first == '[') {
    each_item(add_value);
    return maker_.list(mark);
  }
  each_member([&](std::string_view name) {
    maker_.add(maker_.string(name));
    add_value();
  });
  return maker_.map(mark);
}

Value Reader::list_of_values() {
  const std::size_t mark = maker_.mark();
  each_item([&] { maker_.add(value()); });
  return maker_.mark() == mark ? Value() : maker_.list(mark);
}

void Reader::skip_string() {
  for (++at_; at_ != end_; ++at_) {
    if (*at_ == '"') {
      ++at_;
      return;
    }
    if (*at_ == '\\' && ++at_ == end_) break;
  }
  fail_syntax("a closing quote");
}

void Reader::skip() {
  const char first = peek();
  if (first == '"') return skip_string();
  if (first != '[' && first != '{') {
    at_ = std::find_if(at_, end_, [](char c) { return c == ',' || c == '}' || c == ']'; });
    return;
  }
  std::size_t depth = 0;
  do {
    // "[" and "]" differ from "{" and "}" in one bit.
    at_ = std::find_if(at_, end_, [](char c) { return c == '"' || (c | 0x20) == '{' || (c | 0x20) == '}'; });
    if (at_ == end_) fail_syntax("a closing bracket");
    if (*at_ == '"') {
      skip_string();
    } else {
      depth = (*at_++ | 0x20) == '{' ? depth + 1 : depth - 1;
    }
  } while (depth > 0);
}

void Reader::expect_end() {
  peek();
  if (at_ != end_) fail_syntax("the end of the line");
}

unsigned Reader::find_field(std::span<const std::string_view> names, std::string_view name,
                            FieldSet named) const {
  for (unsigned index = 0; index < names.size(); ++index) {
    if (names[index] != name) continue;
    if (named & field_set(index)) fail("this field is given twice");
    return index;
  }
  fail("unknown field" + suggest(name, names));
}

}  // namespace brainyard::json
