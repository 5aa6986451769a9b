// Judges changes that are not saved yet, among the project's other files.
#pragma once

#include <vector>

#include "core/load/diagnostic.hpp"
#include "server/console/edits.hpp"

namespace brainyard::console {

struct DraftVerdict {
  // False if they have errors, or cause any. Those that other files had already do not count: two broken
  // files could otherwise never be mended.
  bool may_be_saved = false;
  Diagnostics problems;  // Their own, and then other files' errors.
};

// `after` is the project with the edits.
DraftVerdict judge_edits(const ConsoleView& view, const std::vector<FileEdit>& edits,
                         const ProjectOnDisk& before, const ProjectOnDisk& after);

// Paths are given from their folders, where they lie in one of `folders`.
Value problem_json(const Diagnostic& problem, const ProjectFolders& folders);
// The first of a long list.
Value problems_json(const Diagnostics& problems, const ProjectFolders& folders);

}  // namespace brainyard::console
