// A short way to build the JSON that the admin port and the state folder hold.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/value/value.hpp"

namespace brainyard {

Value json_list(const auto& items, const auto& convert) {
  std::vector<Value> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(convert(item));
  return Value::list(std::move(values));
}

// `items` holds pairs of a name and what to convert.
Value json_map(const auto& items, const auto& convert) {
  std::vector<MapEntry> entries;
  entries.reserve(items.size());
  for (const auto& [name, item] : items) entries.push_back({Value::string(name), convert(item)});
  return Value::map(std::move(entries));
}

struct JsonField {
  JsonField(std::string_view name, Value content) : entry{Value::string(name), std::move(content)} {}
  JsonField(std::string_view name, std::string_view text) : JsonField(name, Value::string(text)) {}
  JsonField(std::string_view name, std::vector<Value> items)
      : JsonField(name, Value::list(std::move(items))) {}
  JsonField(std::string_view name, const std::vector<std::string>& texts)
      : JsonField(name, json_list(texts, Value::string)) {}
  JsonField(std::string_view name, std::same_as<bool> auto truth) : JsonField(name, Value::boolean(truth)) {}
  JsonField(std::string_view name, std::same_as<double> auto number)
      : JsonField(name, Value::number(number)) {}
  JsonField(std::string_view name, std::same_as<std::uint64_t> auto count)
      : JsonField(name, Value::unsigned_integer(count)) {}

  MapEntry entry;
};

inline Value json_object(std::initializer_list<JsonField> fields) {
  std::vector<MapEntry> entries;
  entries.reserve(fields.size());
  for (const JsonField& field : fields) entries.push_back(field.entry);
  return Value::map(std::move(entries));
}

inline Value text_or_null(std::string_view text) { return text.empty() ? Value() : Value::string(text); }

}  // namespace brainyard
