// Judges a tree file that is not saved yet, among the project's other files.
#pragma once

#include "core/load/diagnostic.hpp"
#include "core/load/project.hpp"
#include "server/admin/routes.hpp"
#include "server/console/console.hpp"

namespace brainyard::console {

struct DraftVerdict {
  // False if it has errors, or causes any. Those that other files had already do not count: two broken files
  // could otherwise never be mended.
  bool may_be_saved = false;
  Diagnostics problems;  // Its own, and then other files' errors.
};

DraftVerdict judge_draft(const ConsoleView& view, const SourceFile& draft);

// The first of a long list.
Value problems_json(const Diagnostics& problems, std::string_view trees_folder);

}  // namespace brainyard::console
