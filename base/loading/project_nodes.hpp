// The nodes that a project's trees may name, for the tools that list or translate them.
#pragma once

#include <vector>

#include "base/project/read_project.hpp"
#include "core/export/node_listing.hpp"
#include "core/game/game_file.hpp"
#include "core/load/project.hpp"

namespace brainyard {

// Empty if the project has no game file. Its tables have no rows. Logs its errors, and throws if there are
// any.
GameFile project_game(const ProjectFiles& files);

// Trees are not loaded, so a broken one does not keep a designer from the node that would mend it. Logs the
// errors of scripts and settings, and throws if there are any.
std::vector<ListedNode> project_nodes(ProjectOnDisk project, const LoadOptions& options);

// Like read_project, but the trees folder may be absent unless it is required.
ProjectOnDisk read_project_if_any(const ProjectFolders& folders, bool trees_required, const Limits& limits);

}  // namespace brainyard
