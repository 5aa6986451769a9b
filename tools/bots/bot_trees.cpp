#include "tools/bots/bot_trees.hpp"

#include <algorithm>

#include "base/loading/load_project.hpp"
#include "base/log/log.hpp"
#include "core/engine/library.hpp"
#include "core/engine/world.hpp"
#include "core/value/suggest.hpp"

namespace brainyard::swarm {
namespace {

constexpr std::chrono::milliseconds kQuietBeforeReload{100};
constexpr std::chrono::seconds kPauseBetweenLooks{2};

class OwnWorld final : public BrainWorld {
 public:
  OwnWorld(const BotTrees& trees, std::uint64_t seed, std::size_t thread)
      : trees_(trees), offered_(trees.latest()), world_(offered_, seed), workspace_(thread) {}

  const TickOutput& tick(TickInput input) override {
    const std::shared_ptr<const Library> before = std::exchange(offered_, trees_.latest());
    if (offered_ != before && !world_.adopt(offered_))
      log_warn("some bots keep the old version, as the new one lacks a tree that they run");
    world_.tick(input, output_, workspace_);
    return output_;
  }

 private:
  const BotTrees& trees_;
  std::shared_ptr<const Library> offered_;
  World world_;
  Workspace workspace_;
  TickOutput output_;
};

std::shared_ptr<const Library> load_bot_trees(const Plan& plan, const BrainOptions& brains) {
  const LoadResult loaded = load_project(brains.folders, brains.load);
  log_diagnostics(loaded.diagnostics);
  if (!loaded.library) throw std::runtime_error("the bots' trees or scripts have errors");
  check_plans_trees(plan, *loaded.library, brains.folders.trees);
  return loaded.library;
}

}  // namespace

void check_plans_trees(const Plan& plan, const Library& library, const std::string& folder) {
  const std::vector<std::string> trees = tree_names(library);
  for (const Role& role : plan.mix) {
    if (std::binary_search(trees.begin(), trees.end(), role.tree)) continue;
    const std::string message = fmt::format("there is no tree '{}' in {}.{}", role.tree, folder,
                                            suggest(role.tree, {trees.begin(), trees.end()}));
    throw std::runtime_error(
        role.position ? to_string(Diagnostic{Severity::kError, *role.position, "", "", message}) : message);
  }
}

BotTrees::BotTrees(const Plan& plan, const BrainOptions& brains)
    : plan_(plan),
      brains_(brains),
      watcher_(brains.folders, kQuietBeforeReload, kPauseBetweenLooks, true),
      latest_(load_bot_trees(plan, brains)) {}

std::shared_ptr<BrainWorld> BotTrees::make_world(std::size_t thread) const {
  return std::make_shared<OwnWorld>(*this, plan_.seed, thread);
}

void BotTrees::reload_if_changed() {
  if (!watcher_.wait(Duration::zero())) return;
  try {
    std::shared_ptr<const Library> loaded = load_bot_trees(plan_, brains_);
    if (!watcher_.still_unchanged() || loaded->version == latest()->version) return;
    log_info("the bots move to version {}", loaded->version);
    const std::lock_guard lock(mutex_);
    latest_.swap(loaded);
  } catch (const std::runtime_error& error) {
    log_warn("the bots stay on version {}: {}", latest()->version, error.what());
  }
}

std::shared_ptr<const Library> BotTrees::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

}  // namespace brainyard::swarm
