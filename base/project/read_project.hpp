// Finds and reads a project's trees and scripts on disk.
#pragma once

#include <string>
#include <vector>

#include "core/load/diagnostic.hpp"
#include "core/load/project.hpp"

namespace brainyard {

struct ProjectFolders {
  std::string trees = "trees";
  std::string scripts = "scripts";
  bool scripts_required = false;
  std::uint64_t most_entries = 100000;  // Links between folders can multiply the paths without any loop.
};

struct ProjectListing {
  std::vector<std::string> trees;  // Paths as in ProjectFiles, sorted.
  std::vector<std::string> scripts;
  std::vector<std::string> other_files;  // In the trees folder. Any of them may be a table.
  std::vector<std::string> folders;      // Every folder in which a change could matter.
  // Changes when any listed file is added, removed, replaced or written, as far as timestamps can tell.
  std::uint64_t fingerprint = 0;
  std::size_t files_with_content = 0;
  Diagnostics diagnostics;
};

// Editors' setting files count as trees. Any other file among ProjectFiles::trees is a table.
bool is_tree_file(std::string_view name);
bool is_script_file(std::string_view name);

// Skips names that start with a dot, and follows symbolic links, but not in circles.
ProjectListing list_project(const ProjectFolders& folders);

struct ProjectOnDisk {
  ProjectFiles files;
  Diagnostics diagnostics;               // With any error among them, `files` is incomplete.
  std::vector<std::string> other_files;  // As in ProjectListing.
};

// With kPlain, a checkout has the same hash whether its lines end in CRLF or LF.
enum class LineEnds : std::uint8_t { kPlain, kAsWritten };

ProjectOnDisk read_project(const ProjectFolders& folders, const Limits& limits,
                           LineEnds ends = LineEnds::kPlain);
// CRLF becomes LF, except in UTF-16, whose line ends version control leaves alone too.
std::string with_plain_line_ends(std::string bytes);

}  // namespace brainyard
