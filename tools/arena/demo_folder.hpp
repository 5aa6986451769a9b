// A temporary copy of the demo's trees and scripts, for when it runs outside the checkout.
#pragma once

#include <memory>
#include <string>

#include "base/project/read_project.hpp"
#include "base/settings/settings.hpp"
#include "tools/arena/senses.hpp"

namespace brainyard::demo {

class DemoFolder {
 public:
  // Throws if the files cannot be written.
  DemoFolder();
  DemoFolder(const DemoFolder&) = delete;
  // Removes the folder, unless somebody has worked in it.
  ~DemoFolder();

  const std::string& path() const { return path_; }
  bool edited() const;

 private:
  std::string path_;
};

// If the folders lack the monster's tree, points them at a new copy, or throws if the user named them.
std::unique_ptr<DemoFolder> copy_unless_monster_is_in(ProjectFolders& folders, const Settings& settings);

// Senses::kBrains if the folders have the trees for that.
arena::Senses senses_for(const ProjectFolders& folders);

}  // namespace brainyard::demo
