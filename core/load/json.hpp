// JSON as people write it, with comments and trailing commas, and with the place of every value kept.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/load/diagnostic.hpp"
#include "core/value/value.hpp"

namespace brainyard {

struct Json {
  enum class Kind : std::uint8_t { kScalar, kList, kObject };

  Kind kind = Kind::kScalar;
  std::uint32_t line = 1;
  std::uint32_t column = 1;
  Value key;                // A string, in a member of an object.
  Value scalar;             // Null in a list or object.
  std::vector<Json> items;  // Elements or members, in the order of the file.

  static Json list() { return {.kind = Kind::kList}; }
  static Json object() { return {.kind = Kind::kObject}; }
  static Json string(std::string_view text) { return {.scalar = Value::string(text)}; }
  // Every part gets the place given.
  static Json from_value(const Value& value, std::uint32_t line = 1, std::uint32_t column = 1);

  bool is_null() const { return kind == Kind::kScalar && scalar.is_null(); }
  bool is_list() const { return kind == Kind::kList; }
  bool is_object() const { return kind == Kind::kObject; }
  // Empty unless this is a string.
  std::string_view text() const { return scalar.as_string(); }
  Position position(std::string_view file) const { return {std::string(file), line, column}; }

  // The last member of that name; a null if there is none, or if this is no object.
  const Json& operator[](std::string_view name) const;
  // Appends a member.
  void add(std::string_view name, Json value);
  Value to_value() const;
};

// Copying, walking and destroying a document all recurse, so its depth is always bounded.
constexpr std::size_t kDefaultJsonDepth = 256;

// Reads a file's bytes, in any encoding that decode_text takes. Gives nothing, and one error, if it cannot.
std::optional<Json> parse_json(std::string_view bytes, std::string_view file, Diagnostics& diagnostics,
                               std::size_t max_depth = kDefaultJsonDepth);

std::optional<Value> parse_json_value(std::string_view bytes, std::string_view file,
                                      Diagnostics& diagnostics);
// For text that is known to be right, as in tests. Throws std::invalid_argument if it is not.
Value parse_json_value(std::string_view text);

// Indented by two spaces, with a final newline. A list of scalars stays on one line.
std::string to_pretty_json(const Json& json);

}  // namespace brainyard
