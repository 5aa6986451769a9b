// How the files of two versions differ: which files, which nodes and which lines.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/load/project.hpp"

namespace brainyard {

struct FileChange {
  bool is_script = false;
  std::string path;  // From its folder.
  // Nothing where the file is absent.
  std::optional<std::string> before;
  std::optional<std::string> after;

  std::string shown_path() const { return (is_script ? "scripts/" : "trees/") + path; }
};

// Scenarios and the kind of line end do not count, as they are no part of a version.
std::vector<FileChange> changed_files(const ProjectFiles& before, const ProjectFiles& after);

// A sentence for each node that was added, removed, moved or changed. Only nodes with ids are found.
std::vector<std::string> changed_nodes(const FileChange& file);
// In the unified format, without the file's heading.
std::vector<std::string> changed_lines(const FileChange& file);

}  // namespace brainyard
