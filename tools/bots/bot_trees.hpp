// The bots' trees and scripts, which are loaded again when their files change.
#pragma once

#include <mutex>

#include "base/project/brain_options.hpp"
#include "server/versions/file_watcher.hpp"
#include "tools/bots/brains.hpp"
#include "tools/bots/plan.hpp"

namespace brainyard {
struct Library;
}

namespace brainyard::swarm {

// Throws if the library, which came from `folder`, lacks a tree of the plan.
void check_plans_trees(const Plan& plan, const Library& library, const std::string& folder);

class BotTrees {
 public:
  // Logs the files' problems. Throws if they have errors, or lack a tree of the plan.
  BotTrees(const Plan& plan, const BrainOptions& brains);

  // A world that runs in its caller's thread, and follows the reloads. It must not outlast this.
  std::shared_ptr<BrainWorld> make_world(std::size_t thread) const;
  // Files that do not load are logged, and the bots play on with what they have.
  void reload_if_changed();

  // Any thread may ask.
  std::shared_ptr<const Library> latest() const;

 private:
  const Plan& plan_;
  const BrainOptions& brains_;
  FileWatcher watcher_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Library> latest_;
};

}  // namespace brainyard::swarm
