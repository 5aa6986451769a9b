// Facts about a project's files that tools need, whether or not the project loads.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/load/project.hpp"
#include "core/load/settings.hpp"

namespace brainyard {

// The leaves that setting files declare with "command", by name.
std::vector<Declaration> declared_commands(const ProjectFiles& files, const Limits& limits);

// For each leaf that setting files declare, the entry that holds for the trees in `folder`, such as
// "wolves/".
std::vector<Declaration> leaves_declared_for(std::string_view folder, const ProjectFiles& files,
                                             const Limits& limits);

// `paths`, and the files that hold their trees' subtrees at any depth. A file may be listed twice.
std::vector<std::string> files_used_by(std::span<const std::string> paths, const ProjectFiles& files,
                                       const Limits& limits);

}  // namespace brainyard
