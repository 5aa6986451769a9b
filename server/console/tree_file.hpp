// A tree file as the editor sees it: its dialect, and the trees that it holds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/limits.hpp"
#include "core/load/written_tree.hpp"

namespace brainyard::console {

struct TreeFileContent {
  bool other_json = false;         // It can be parsed, and is something else than a tree.
  std::optional<Dialect> dialect;  // Nothing if it is no tree.
  std::vector<WrittenTree> trees;
};

TreeFileContent survey_tree_file(const std::string& path, std::string_view bytes, const Limits& limits);

}  // namespace brainyard::console
