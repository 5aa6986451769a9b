// A tree file as the editor sees it: where it may be, what it holds, and how its text is stored.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/limits.hpp"
#include "core/load/written_tree.hpp"

namespace brainyard::console {

// Where on disk a path from the trees folder leads, through any links. The file need not exist. Throws an
// HttpError unless both the path and its end are a tree file's, inside the folder.
std::string locate_tree_file(const std::string& trees_folder, const std::string& path);

std::string revision_of(std::string_view bytes);

struct TreeFileContent {
  bool other_json = false;         // It can be parsed, and is something else than a tree.
  std::optional<Dialect> dialect;  // Nothing if it is no tree.
  std::vector<WrittenTree> trees;
};

TreeFileContent survey_tree_file(const std::string& path, std::string_view bytes, const Limits& limits);

}  // namespace brainyard::console
