// The files of one version, already read into memory, and how to load them.
#pragma once

#include <string>
#include <vector>

#include "core/limits.hpp"

namespace brainyard {

struct SourceFile {
  std::string path;  // From its folder, with "/": "monsters/wolf.json".
  std::string bytes;
};

struct ProjectFiles {
  // Tables, *.json, *.b3, *.b3-setting and *.b3-workspace. Those of the last two kinds that lie beside the
  // folder have paths that start with "../".
  std::vector<SourceFile> trees;
  std::vector<SourceFile> scripts;  // *.lua

  // Put before paths in diagnostics. No part of the version's hash, so they never reach a tick's errors.
  std::string trees_folder = "trees";
  std::string scripts_folder = "scripts";
  // The trees folder's own name, for subtree paths that start from a workspace beside it.
  std::string trees_folder_name = "trees";
};

enum class UnknownLeaves : std::uint8_t { kError, kCommand };

struct LoadOptions {
  UnknownLeaves unknown_leaves = UnknownLeaves::kError;
  std::size_t workers = 1;  // Lua VMs to build.
  Limits limits;
  bool compile_lua = true;  // Results are the same without; tests compare the two.
};

}  // namespace brainyard
