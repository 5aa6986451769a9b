#include "server/worlds/tick_cost.hpp"

#include <algorithm>

#include "core/engine/library.hpp"
#include "core/engine/world.hpp"
#include "core/game/game_file.hpp"

namespace brainyard {
namespace {

// Sleeping agents cost nothing until they all wake, so a world's size counts as well as its last ticks.
constexpr std::uint64_t kHeavyAgents = 32768;
constexpr Duration kLightTick = std::chrono::microseconds(300);
constexpr Duration kMediumTick = std::chrono::milliseconds(2);
// Below both of these, waking other workers costs more than they would save.
constexpr Duration kSharedTick = std::chrono::microseconds(100);
constexpr std::uint64_t kSharedAgents = 4096;
// A game may name any number of trees that do not exist.
constexpr std::size_t kMostMeasuredTrees = 1024;

template <class Visit>
void for_each_given_tree(const TickInput& changes, const Visit& visit) {
  std::optional<InputName> last;
  const auto give = [&](InputName tree) {
    if (last != tree) visit(changes.names[last.emplace(tree)]);
  };
  for (const Spawn& spawn : changes.spawn) {
    if (spawn.brain.is_null()) give(spawn.tree);
  }
  for (const Control& control : changes.control) {
    if (control.tree) give(*control.tree);
  }
}

bool is_same_native_tree(const Program* before, const Program* after) {
  if (!before || !after) return before == after;
  return before->root().subtree_hash == after->root().subtree_hash &&
         std::ranges::none_of(after->nodes,
                              [](const Node& node) { return node.behavior->traits.calls_script; });
}

}  // namespace

void TickCost::add(Duration cost, const TickInput& changes, std::uint64_t agents) {
  average_ += (cost - average_) / 4;
  measured_ = true;
  agents_ = agents;
  for_each_given_tree(changes, [this](const std::string& tree) {
    if (has_measured(tree) || trees_.size() == kMostMeasuredTrees) return;
    trees_.insert(std::ranges::lower_bound(trees_, tree), tree);
  });
}

bool TickCost::holds_under(const Library& next, const World& world) const {
  const Library& now = *world.library();
  const auto shared_parts = [](const Library& library) {
    return std::tuple(library.rules, library.uses_space, tables_hash_of(library.game.get()));
  };
  const auto is_same = [&](const std::string& tree) {
    return is_same_native_tree(now.find(tree), next.find(tree));
  };
  return shared_parts(now) == shared_parts(next) && std::ranges::all_of(trees_, is_same) &&
         std::ranges::all_of(world.trees_in_use(), is_same);
}

void TickCost::forget() {
  measured_ = false;
  trees_.clear();
}

bool TickCost::is_known(const TickInput& changes, std::uint64_t agents) const {
  bool known = measured_ && agents <= agents_ + agents_ / 4 &&
               std::ranges::all_of(changes.spawn, [](const Spawn& spawn) { return spawn.brain.is_null(); });
  if (known)
    for_each_given_tree(changes, [&](const std::string& tree) { known = known && has_measured(tree); });
  return known;
}

WorldWeight TickCost::weight(std::uint64_t agents) const {
  if (agents > kHeavyAgents || average_ > kMediumTick) return WorldWeight::kHeavy;
  return average_ > kLightTick ? WorldWeight::kMedium : WorldWeight::kLight;
}

bool TickCost::worth_sharing(const TickInput& changes, std::uint64_t agents) const {
  return average_ >= kSharedTick || agents > kSharedAgents || !is_known(changes, agents);
}

bool TickCost::has_measured(const std::string& tree) const {
  return std::ranges::binary_search(trees_, tree);
}

}  // namespace brainyard
