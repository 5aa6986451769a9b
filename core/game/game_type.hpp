// The type of a variable, fact, argument or column, as a game file declares it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/value/value.hpp"

namespace brainyard {

struct GameType {
  enum class Kind : std::uint8_t { kAny, kBool, kInt, kFloat, kString, kId, kVec, kList, kMap, kChoice };

  Kind kind = Kind::kAny;
  std::uint8_t list_depth = 0;       // 1 for "T[]". The other members describe T.
  bool optional = false;             // "T?", or null among the choices.
  std::vector<std::string> choices;  // For kChoice.
  std::string table;                 // If set, T is the key of a row there, and `kind` is that of its keys.
};

// By GameType::Kind. A choice has no name, since it is written as a list.
constexpr std::string_view kTypeNames[] = {"any", "bool", "int",  "float", "string",
                                           "id",  "vec",  "list", "map"};

// As a game file spells it, for messages: "int[]", "mobs", "one of \"calm\", \"brave\"".
std::string to_string(const GameType& type);

// Null fits every type, and a table's key fits whether or not it names a row.
bool fits(const Value& value, const GameType& type);
bool all_fit(std::span<const Value> values, const GameType& type);

// Lua writes a map with the keys 1 to n as it does a list. This makes it a map again if `type` is one.
Value as_declared(Value value, const GameType& type);

}  // namespace brainyard
