// Checks the names and types in a project's trees and scripts against its game file, and against each other.
#pragma once

#include <span>

#include "core/compile/node_uses.hpp"
#include "core/game/game_file.hpp"
#include "core/load/tree_source.hpp"

namespace brainyard {

class ScriptHost;

struct CompiledProject {
  const GameFile* game = nullptr;
  std::span<const TreeSource> trees;
  const UsesByNode& uses;
  const ScriptHost* scripts = nullptr;
};

// Without a game file it adds only notes.
void check_project(const CompiledProject& project, Diagnostics& diagnostics);

}  // namespace brainyard
