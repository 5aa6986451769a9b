// Reads every tree of a project, in any dialect, into the form that the compiler takes.
#pragma once

#include <span>
#include <vector>

#include "core/load/project.hpp"
#include "core/load/settings.hpp"
#include "core/load/tree_source.hpp"

namespace brainyard {

// A tree that a script gave to brainyard.tree.
struct ScriptTree {
  std::string name;
  Value document;
  Position position;
};

struct KnownNodes {
  std::span<const NodeSpec* const> built_in;
  std::span<const NodeSpec* const> scripted;  // These replace built-in nodes of the same name.
  bool scripts_failed = false;                // A name that nothing defines may then be a script's.
  int rules = 1;
  std::vector<std::string> game_paths;  // The game file and its tables, which are no trees.
  std::vector<Declaration> commands;    // The game file's.
};

struct LoadedTrees {
  std::vector<TreeSource> trees;     // By name. A tree with an error is left out.
  std::vector<NodeSpec> game_nodes;  // Leaves that the game carries out, as its files declare them.
};

// Leaves that the game carries out resolve to the hidden built-in nodes GameCommand and GameCondition,
// and keep their own `name` and `args`. GameCommand awaits its result; GameSend does not.
LoadedTrees load_trees(const ProjectFiles& files, std::span<const ScriptTree> script_trees,
                       const KnownNodes& nodes, const LoadOptions& options, Diagnostics& diagnostics);

}  // namespace brainyard
