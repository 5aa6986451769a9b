// Compiles one loaded tree into a Program.
#pragma once

#include <unordered_map>

#include "core/compile/node_builder.hpp"
#include "core/compile/node_uses.hpp"
#include "core/limits.hpp"
#include "core/value/name_table.hpp"

namespace brainyard {

// What all the trees of a version are compiled with.
struct CompileContext {
  const ProjectFiles& files;
  const Limits& limits;
  NameTable& keys;
  NameTable& words;
  Diagnostics& diagnostics;
  std::unordered_map<const NodeSpec*, const NodeKind*> kinds;
  std::span<const NodeSource> watchers;
  bool scripts_set_locals = false;
  const GameFile* game = nullptr;
  int rules = 1;
  UsesByNode uses;
  // Whether any expression does.
  bool searches_space = false;
  bool reads_entities = false;
};

// The program must not be run if an error was reported.
std::unique_ptr<Program> compile_tree(const TreeSource& tree, CompileContext& context);

}  // namespace brainyard
