// Notes on files that run well, but that behavior3's editors would damage or misread.
#pragma once

#include <span>

#include "core/load/project.hpp"
#include "core/load/reporter.hpp"
#include "core/load/written_tree.hpp"

namespace brainyard {

// Says nothing of a project with no *.b3-workspace, which neither editor opens.
void advise_on_editors(const ProjectFiles& files, std::span<const WrittenTree> trees, Reporter& reporter);

}  // namespace brainyard
