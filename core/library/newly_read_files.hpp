// Files such as wolf.JSON, which early releases did not read, must not stop a project from loading.
#pragma once

#include <optional>

#include "core/load/diagnostic.hpp"
#include "core/load/project.hpp"

namespace brainyard {

// The project without each tree or script that has capitals in its extension and an error in `problems`; or
// without all that have capitals, if the errors lie elsewhere. Adds a warning for each. Nothing if there is
// none.
std::optional<ProjectFiles> without_newly_read_files(const ProjectFiles& files, const Diagnostics& problems,
                                                     Diagnostics& warnings);

}  // namespace brainyard
