#include "core/value/text.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/value/json_writer.hpp"

namespace brainyard {
namespace {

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

}  // namespace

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
  if (!is_valid_utf8(text)) return append_json_string(out, repaired_utf8(text, U'\uFFFD'));
  out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= 0x20 && c != '"' && c != '\\') {
      out += c;
    } else if (const auto at = std::string_view("\"\\\n\r\t").find(c); at != std::string_view::npos) {
      out += {'\\', "\"\\nrt"[at]};
    } else {
      out += {'\\', 'u', '0', '0', "01"[c >> 4], "0123456789abcdef"[c & 15]};
    }
  }
  out += '"';
}

void append_json(std::string& out, const Value& value) {
  if (value.is_list() || value.is_map()) {
    JsonWriter(out).write(value);
  } else if (value.is_string()) {
    append_json_string(out, value.as_string());
  } else if (value.is_null() || value.is_bool()) {
    out += value.is_null() ? "null" : value.is_true() ? "true" : "false";
  } else if (value.is_sendable()) {
    append_number(out, value);
  } else {
    append_json_string(out, to_text(value));
  }
}

void JsonWriter::write(std::string_view text) {
  begin_json_scalar(writer_);
  append_json_string(out_.text, text);
}

void JsonWriter::write(const Value& value) {
  if (value.is_list()) {
    writer_.StartArray();
    for (const Value& item : value.as_list()) write(item);
    writer_.EndArray();
  } else if (value.is_map()) {
    writer_.StartObject();
    for (const MapEntry& entry : value.as_map()) {
      entry.key.is_string() ? write(entry.key.as_string()) : write(to_text(entry.key));
      write(entry.value);
    }
    writer_.EndObject();
  } else {
    begin_json_scalar(writer_);
    append_json(out_.text, value);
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

}  // namespace brainyard
