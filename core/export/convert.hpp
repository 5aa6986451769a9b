// Rewrites a tree file of any dialect as nested trees that behave the same.
#pragma once

#include <string>
#include <vector>

#include "core/load/load_trees.hpp"

namespace brainyard {

enum class Subtrees : std::uint8_t {
  kInPlace,  // Gives one tree of a classic project, with the project's subtrees copied into it.
  kAsFiles,  // Gives every tree, and `path` references between them.
};

struct ConvertOptions {
  Subtrees subtrees = Subtrees::kInPlace;
  std::string title;  // The one tree to give. If empty, the first that no other uses.
  Limits limits;
  std::string path_prefix;  // Before each `path` between the files: from where paths start, to their folder.
};

// Paths count from a trees folder. With kAsFiles there may be a *.b3-setting too, since a nested tree cannot
// itself say which leaves are conditions. Empty after an error. `file.path` is as the user knows it.
std::vector<SourceFile> convert_to_nested(const SourceFile& file, const KnownNodes& nodes,
                                          const ConvertOptions& options, Diagnostics& diagnostics);

}  // namespace brainyard
