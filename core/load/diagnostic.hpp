// A problem in a user's file, with its place.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace brainyard {

struct Position {
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the comparison with 0 for a pointer's.
  auto operator<=>(const Position&) const = default;

  std::string file;        // As the user knows it: "trees/monsters/wolf.json".
  std::uint32_t line = 1;  // Both from 1; columns count characters.
  std::uint32_t column = 1;
};

// A note is advice, and does not fail `check --strict`.
enum class Severity : std::uint8_t { kNote, kWarning, kError };

// "note", "warning" or "error".
std::string_view name_of(Severity severity);

struct Diagnostic {
  Severity severity = Severity::kError;
  Position position;
  std::string node_id;  // Both empty when the problem is not in a node.
  std::string node_name;
  std::string message;
};

using Diagnostics = std::vector<Diagnostic>;

// "file:line:column: error: node ID (Name): message", less what it lacks.
std::string to_string(const Diagnostic& diagnostic);

bool has_errors(const Diagnostics& diagnostics);

// By file and place. A subtree is checked wherever it is used, and its problems must show only once.
void sort_and_deduplicate(Diagnostics& diagnostics);

// A file's path as the user would type it: "trees" and "a.json" give "trees/a.json".
std::string shown_path(std::string_view folder, std::string_view path);

}  // namespace brainyard
