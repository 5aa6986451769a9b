// A project written out in a test, with no disk.
#pragma once

#include <vector>

#include "core/load/project.hpp"

namespace brainyard::test {

// Paths start inside their folder: "t.json", "lib/vec.lua". The extension says which folder that is.
using Files = std::vector<SourceFile>;

inline ProjectFiles project_of(const Files& files) {
  ProjectFiles project;
  for (const SourceFile& file : files) {
    (file.path.ends_with(".lua") ? project.scripts : project.trees).push_back(file);
  }
  return project;
}

}  // namespace brainyard::test
