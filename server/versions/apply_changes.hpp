// What a project's files become when some of them are changed, worked out in memory.
#pragma once

#include <span>

#include "base/project/read_project.hpp"
#include "server/versions/file_changes.hpp"

namespace brainyard {

// What read_project() would give once the changes were written. It reads only the tables that a changed game
// file newly names.
ProjectOnDisk project_after(const ProjectOnDisk& before, std::span<const FileChange> changes,
                            const Limits& limits);

// A version's files with the changes. Tables that its game file newly names are taken from `on_disk`.
ProjectFiles version_after(const ProjectFiles& version, std::span<const FileChange> changes,
                           const ProjectFiles& on_disk);

}  // namespace brainyard
