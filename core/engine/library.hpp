// One version of the trees and scripts, compiled. It never changes once it is loaded.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/engine/program.hpp"
#include "core/limits.hpp"
#include "core/value/name_table.hpp"

namespace brainyard {

class ScriptHost;
struct GameFile;
struct ProjectFiles;
struct TreeSource;

struct Library {
  const Program* find(std::string_view tree) const;

  std::string version;
  Limits limits;
  std::shared_ptr<const GameFile> game;  // Null if the project has no game file.
  int rules = 1;
  bool uses_space = false;       // Its worlds must keep a Space.
  bool watches_members = false;  // Some program does.
  NameTable keys;                // By slot: every key that a tree or a script's text names.
  std::shared_ptr<const NameTable> words;
  std::shared_ptr<ScriptHost> scripts;                   // Outlives the programs, whose nodes point into it.
  std::vector<std::unique_ptr<const Program>> programs;  // By name.

  // What it was made from, for recordings and debuggers.
  std::shared_ptr<const ProjectFiles> files;
  std::shared_ptr<const std::vector<TreeSource>> sources;  // One for each program.
};

inline bool is_group_key(std::string_view key) { return key.starts_with("group."); }

}  // namespace brainyard
