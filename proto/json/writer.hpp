// Appends the members of a JSON object that has begun and already has one.
#pragma once

#include <charconv>
#include <string>

#include "core/value/text.hpp"

namespace brainyard::json {

inline void append_unsigned(std::string& out, std::uint64_t number) {
  char digits[20];
  out.append(digits, std::to_chars(digits, digits + sizeof digits, number).ptr - digits);
}

// `name` must need no escapes.
inline void put_name(std::string& out, std::string_view name) {
  out += ",\"";
  out += name;
  out += "\":";
}

inline void put_unsigned(std::string& out, std::string_view name, std::uint64_t number) {
  put_name(out, name);
  append_unsigned(out, number);
}

inline void put_text(std::string& out, std::string_view name, std::string_view text) {
  put_name(out, name);
  append_json_string(out, text);
}

inline void put_value(std::string& out, std::string_view name, const Value& value) {
  put_name(out, name);
  append_json(out, value);
}

inline void put_bool(std::string& out, std::string_view name, bool truth) {
  put_value(out, name, Value::boolean(truth));
}

// Calls write(item) for each item, with commas between and the two brackets around.
template <class Items, class Write>
void append_joined(std::string& out, const char (&brackets)[3], const Items& items, Write&& write) {
  out += brackets[0];
  bool first = true;
  for (const auto& item : items) {
    if (!std::exchange(first, false)) out += ',';
    write(item);
  }
  out += brackets[1];
}

// Begins a request or a reply.
inline void begin_message(std::string& out, std::string_view op, std::string_view world, const Value& ref) {
  out += "{\"op\":\"";
  out += op;
  out += '"';
  if (!world.empty()) put_text(out, "world", world);
  if (!ref.is_null()) put_value(out, "ref", ref);
}

}  // namespace brainyard::json
