// Loads a project for a tool that needs to see what its nodes use.
#pragma once

#include <functional>

#include "core/check/check_project.hpp"
#include "core/library/load_library.hpp"

namespace brainyard {

using ProjectVisitor = std::function<void(const CompiledProject&)>;

// As load_library(). If the project loads, `visit` is called once.
LoadResult visit_project(const ProjectFiles& files, const LoadOptions& options, const ProjectVisitor& visit);

}  // namespace brainyard
