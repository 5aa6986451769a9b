#include "core/value/text.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace brainyard {
namespace {

// The length of the well-formed UTF-8 sequence that starts `text`, or 0.
std::size_t utf8_sequence_length(std::string_view text) {
  const auto byte = [text](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  // The second byte's range rules out overlong forms, surrogates and code points past U+10FFFF.
  const unsigned lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const unsigned highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < lowest || byte(1) > highest) return 0;
  for (std::size_t at = 2; at < length; ++at) {
    if ((byte(at) & 0xC0) != 0x80) return 0;
  }
  return length;
}

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

template <class Number>
void append_digits(std::string& out, Number number) {
  char digits[32];
  out.append(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
}

// Edits that turn one name into the other, ignoring ASCII case; swapping two neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](char x, char y) {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    return lower(x) == lower(y);
  };
  std::vector<std::size_t> older(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + !same(a[i - 1], b[j - 1])});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

bool is_valid_utf8(std::string_view text) {
  unsigned char all_bits = 0;
  for (const char byte : text) all_bits |= static_cast<unsigned char>(byte);
  if (all_bits < 0x80) return true;
  while (!text.empty()) {
    const std::size_t length = utf8_sequence_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::optional<Value> parse_plain_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative);
  if (digits.empty() || digits[0] > '9' || (digits[0] == '0' && text.size() > 1)) return std::nullopt;
  if (negative) {
    if (const auto integer = parse_whole<std::int64_t>(text)) return Value::integer(*integer);
  } else if (const auto integer = parse_whole<std::uint64_t>(text)) {
    return Value::unsigned_integer(*integer);
  }
  return std::nullopt;
}

std::optional<Value> parse_number(std::string_view text) {
  if (std::optional<Value> integer = parse_plain_integer(text)) return integer;
  double number = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  return std::isfinite(number) ? std::optional(Value::number(number)) : std::nullopt;
}

void append_number(std::string& out, const Value& number) {
  if (number.is_integer()) {
    const __int128 integer = number.as_integer();
    if (integer < 0) out += '-';
    append_digits(out, static_cast<std::uint64_t>(integer < 0 ? -integer : integer));
    return;
  }
  const std::size_t start = out.size();
  append_digits(out, number.as_number());
  // -0 and a double beyond 2^53 must not read back as integers.
  if (out.find_first_of(".en", start) == std::string::npos) out += ".0";
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const auto special = std::find_if(text.begin(), text.end(), [](char c) {
      return static_cast<signed char>(c) < 0x20 || c == '"' || c == '\\';
    });
    out.append(text.begin(), special);
    text.remove_prefix(special - text.begin());
    if (text.empty()) break;
    const char c = text[0];
    const std::size_t length = utf8_sequence_length(text);
    if (length != 1) {
      out += length ? text.substr(0, length) : "\xEF\xBF\xBD";
    } else if (const auto at = std::string_view("\"\\\n\r\t").find(c); at != std::string_view::npos) {
      out += {'\\', "\"\\nrt"[at]};
    } else {
      out += {'\\', 'u', '0', '0', "01"[c >> 4], "0123456789abcdef"[c & 15]};
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  out += '"';
}

void append_json(std::string& out, const Value& value) {
  switch (value.type()) {
    case Value::Type::kNull:
      out += "null";
      return;
    case Value::Type::kBool:
      out += value.is_true() ? "true" : "false";
      return;
    case Value::Type::kNumber:
    case Value::Type::kBigInt:
      if (!value.is_sendable()) out += '"';
      append_number(out, value);
      if (!value.is_sendable()) out += '"';
      return;
    case Value::Type::kString:
      append_json_string(out, value.as_string());
      return;
    case Value::Type::kList:
      out += '[';
      for (const Value& item : value.as_list()) {
        if (&item != value.as_list().data()) out += ',';
        append_json(out, item);
      }
      out += ']';
      return;
    case Value::Type::kMap:
      out += '{';
      for (const MapEntry& entry : value.as_map()) {
        if (&entry != value.as_map().data()) out += ',';
        append_json_string(out, to_text(entry.key));
        out += ':';
        append_json(out, entry.value);
      }
      out += '}';
  }
}

std::string to_json(const Value& value) {
  std::string out;
  append_json(out, value);
  return out;
}

std::string to_text(const Value& value) {
  if (value.is_string()) return std::string(value.as_string());
  if (!value.is_number()) return to_json(value);
  std::string out;
  append_number(out, value);
  return out;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::optional<std::string_view> nearest_name(std::string_view name,
                                             std::span<const std::string_view> candidates) {
  constexpr std::size_t kLongestSlip = 200;
  if (name.size() > kLongestSlip) return std::nullopt;
  std::optional<std::string_view> nearest;
  std::size_t fewest = std::max<std::size_t>(name.size() / 3, 1) + 2;
  for (const std::string_view candidate : candidates) {
    const std::size_t edits = edit_distance(name, candidate);
    if (edits < fewest && edits < std::max(name.size(), candidate.size())) {
      fewest = edits;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace brainyard
