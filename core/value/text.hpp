// Values to and from text: numbers and JSON output.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/value/suggest.hpp"
#include "core/value/utf8.hpp"
#include "core/value/value.hpp"

namespace brainyard {

// Accepts only the way that an integer is printed: no "+", leading zero or "-0"; -2^63 to 2^64 - 1.
std::optional<Value> parse_plain_integer(std::string_view text);

// A finite decimal number, whole text: exact if it is a 64-bit integer, else the nearest double.
std::optional<Value> parse_number(std::string_view text);

// Every digit of an integer, else the shortest text that reads back the same; "inf", "-inf" or "nan".
void append_number(std::string& out, const Value& number);

// Always valid JSON: invalid UTF-8 becomes U+FFFD, and infinity and NaN become strings.
void append_json_string(std::string& out, std::string_view text);
void append_json(std::string& out, const Value& value);
std::string to_json(const Value& value);

// A string as it is, anything else as JSON.
std::string to_text(const Value& value);

// "1 world", "2 worlds".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace brainyard
