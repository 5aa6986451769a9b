// Reads a project from disk and loads it, as every command that runs brains does.
#pragma once

#include "base/project/read_project.hpp"
#include "core/library/load_library.hpp"

namespace brainyard {

// The diagnostics of reading come first. There is no library if either step found an error.
LoadResult load_project(const ProjectOnDisk& project, const LoadOptions& options);
LoadResult load_project(const ProjectFolders& folders, const LoadOptions& options);

// Logs errors before warnings, and counts what is beyond a screenful.
void log_diagnostics(const Diagnostics& diagnostics);

}  // namespace brainyard
