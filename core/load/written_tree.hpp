// A tree as one file has it, in the nested dialect's terms: names unresolved, subtrees still references.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/load/diagnostic.hpp"
#include "core/load/node_spec.hpp"

namespace brainyard {

enum class Dialect : std::uint8_t { kNested, kTask, kClassic };

struct WrittenArg {
  std::string name;
  Value value;  // Null is unset.
  Position position;
  std::string written_as;  // For messages, if the file has another name for it.
};

// All that an entry of `overrides` can change.
struct NodeFields {
  std::string desc;
  std::vector<WrittenArg> args;  // The last of a name counts.
  std::vector<std::string> input;
  std::vector<std::string> output;
  bool debug = false;
  bool disabled = false;
};

struct WrittenNode {
  std::string name;     // As the file has it.
  std::string meaning;  // The nested dialect's name for it. Empty if the reader has reported it as faulty.
  Value id;
  bool has_id = false;  // Else `id` is its place, counted depth first.
  std::string uuid;
  NodeFields fields;
  std::vector<WrittenNode> children;
  Position position;

  // A reference to another tree has one of these.
  std::string path;
  std::string tree_id;  // Of a classic tree in another file.

  std::optional<Category> category;  // What its own file says that it is.
  bool games_own = false;            // Not a built-in node, even if one has its name.
};

struct NodePatch {
  NodeFields fields;  // Arguments merge; the rest replace, where given.
  bool has_desc = false;
  bool has_input = false;
  bool has_output = false;
  bool has_debug = false;
  bool has_disabled = false;
};

using Overrides = std::unordered_map<std::string, NodePatch>;  // By uuid.

struct WrittenTree {
  std::string name;
  std::string file;  // From the trees folder; empty for a script's tree.
  std::string id;    // Classic only.
  std::string desc;
  Dialect dialect = Dialect::kNested;
  WrittenNode root;
  std::vector<std::string> input;
  std::vector<std::string> output;
  std::optional<Position> parameters_at_top;  // If the file has either of those outside `custom`.
  Overrides overrides;
  bool faulty = false;  // Its errors have been reported.
};

}  // namespace brainyard
