// What a game file becomes in any language: records, choices, calls and handlers, each with its identifier.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/game/game_file.hpp"
#include "tools/generate/names.hpp"

namespace brainyard::generate {

using Kind = GameType::Kind;

struct Type {
  Kind kind = Kind::kAny;
  int lists = 0;  // How many lists are around it.
  bool optional = false;
  std::string choice;  // For Kind::kChoice, the name of its Choice.

  Type required() const { return {kind, lists, false, choice}; }
  Type item() const { return {kind, lists - 1, false, choice}; }
};

// In all of these, `name` is an identifier, and `wire` is the game file's name as a string literal.
struct Field {
  std::string name;
  std::string wire;
  Type type;
};

struct Choice {
  std::string name;
  std::vector<Field> options;
};

// An event's data, a command's results, or a command.
struct Record {
  std::string name;
  std::vector<Field> fields;
};

struct Handler {
  std::string name;
  std::string wire;
  std::string doc;
  Record command;  // Besides its fields, it has an `agent` and an `id`.
};

// One method of the typed world.
struct Call {
  enum class Does : std::uint8_t {
    kSet,
    kOverwrite,
    kSetEntity,
    kSetShared,  // These take a value of `type`, unless they clear the key.
    kEmit,
    kEmitToGroup,
    kEmitToAll,
    kSucceed,  // These take a `record`, unless it has no fields.
  };

  Does does;
  std::string name;
  std::string wire;
  Type type;
  bool clears = false;
  Record record;

  bool sets() const { return does <= Does::kSetShared; }
  bool emits() const { return !sets() && does != Does::kSucceed; }
  bool takes_value() const { return sets() ? !clears : !record.fields.empty(); }
};

struct Api {
  std::string source;  // The game file's name.
  std::string space;   // The namespace or package.
  std::vector<Choice> choices;
  std::vector<Record> records;  // Those that calls take.
  std::vector<Call> calls;
  std::vector<Handler> handlers;
  bool awaits = false;  // Some command does, so the game must handle cancellations.

  // The first line of the file, in the form that Go's tools and code hosts know.
  std::string notice() const;
};

struct Language {
  std::string_view name;
  Case methods;
  Case fields;
  std::optional<Case> options;  // Nothing if a choice is plain text.
  std::string_view keywords;    // And whatever else cannot name a field.
  std::string (*write)(const Api& api);
  // Go has no enumerations, so the name of each option starts with its choice's.
  bool options_are_global = false;
};

extern const Language kCpp, kCsharp, kGo, kLua, kPython, kTypescript;

// Throws std::runtime_error, with the place in the file, for a name that it cannot use.
Api describe_api(const GameFile& game, const Language& language, std::string_view space);

// Whatever write() gives for each item, with `separator` between.
template <class Items, class Write>
std::string joined(const Items& items, std::string_view separator, Write write) {
  std::string text;
  for (const auto& item : items)
    text.append(&item == &*std::begin(items) ? "" : separator).append(std::invoke(write, item));
  return text;
}

// A call's parameters: the name of each target in the format for an id or a group, and then any `value`.
std::string parameters(const Call& call, std::string_view id, std::string_view group, std::string_view value,
                       std::string_view separator = ", ");

// How a language spells what a call gives to the client.
struct ValueFormats {
  std::string_view null;
  std::string_view entry;    // Of a name and a value.
  std::string_view map;      // Of its entries.
  std::string_view results;  // Of their values. Empty if each is a further argument.
  std::string (*write)(const Type&, const std::string&) = [](const Type&, const std::string& it) {
    return it;
  };
};
std::string sent_value(const Call& call, const ValueFormats& formats);

// `bodies` are formats of the name on the wire and the value, in the order of Call::Does.
std::string body_of(const Call& call, std::span<const std::string_view> bodies, std::string_view value);

// From a table in the order of an enumeration.
template <std::size_t Size>
std::string spelled(const std::string_view (&table)[Size], auto index) {
  return std::string(table[static_cast<std::size_t>(index)]);
}

}  // namespace brainyard::generate
