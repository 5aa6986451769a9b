// Cached: repeats its child's result until the child's variables change.
#include <fmt/core.h>

#include <algorithm>

#include "core/game/game_file.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class Cached : public Steps<Cached> {
 public:
  explicit Cached(NodeBuilder&) {}

  void link(NodeBuilder& builder) override {
    const Node& child = *builder.node().children.front();
    std::vector<std::string> keys = builder.keys_read(child);
    for (const Value& key : builder.arg("keys").as_list()) {
      if (std::find(keys.begin(), keys.end(), key.as_string()) == keys.end())
        keys.emplace_back(key.as_string());
    }
    for (const std::string& key : keys)
      seen_.push_back({builder.variable(key), builder.lasting_value("seen " + key)});
    // Named after the child, so that a reload which changes the child or a table forgets its result.
    const std::uint64_t tables = tables_hash_of(builder.game());
    result_ = builder.lasting_word(fmt::format("result of {:x}", child.subtree_hash ^ tables));
  }

  Next enter(Agent agent) const {
    const auto unchanged = [&](const Seen& seen) { return agent.get(seen.variable) == agent[seen.cell]; };
    if (agent[result_] && std::all_of(seen_.begin(), seen_.end(), unchanged))
      return agent.end(agent[result_] > 0);
    agent[result_] = 0;
    for (const Seen& seen : seen_) {
      if (!agent.store(seen.cell, agent.get(seen.variable))) return agent.give_up();
    }
    return agent.enter_child(0);
  }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    agent[result_] = remembered(succeeded);
    return agent.end(succeeded);
  }

 private:
  struct Seen {
    Variable variable;
    ValueCell cell;
  };

  std::vector<Seen> seen_;
  WordCell result_;
};

}  // namespace

void add_cached_nodes(std::vector<NodeKind>& kinds) {
  declare<Cached>(
      kinds, Category::kDecorator, "Cached",
      "Gives its child's last result, without running it, while the variables in the child's expressions "
      "and inputs are as they were when it started.")
      .arg("keys", ArgType::kString, "More variables to compare, such as those that a Lua task reads.")
      .list();
}

}  // namespace brainyard
