#include <set>

#include "tests/sim/checks.hpp"
#include "tests/sim/engine_run.hpp"
#include "tests/sim/responder.hpp"
#include "tests/support/game.hpp"
#include "tests/support/ticks.hpp"

namespace brainyard::sim {
namespace {

template <class Edit>
void edit_each_node(Sketch& sketch, const Edit& edit) {
  for (Sketch& child : sketch.children) edit_each_node(child, edit);
  edit(sketch);
}

// Cached forgets its result when its child is edited, and is meant to.
Scenario without_caches(Scenario scenario) {
  for (auto& tree : scenario.trees) {
    edit_each_node(tree.second, [](Sketch& node) {
      if (node.head.starts_with("Cached")) node.head = "Not";
    });
  }
  return scenario;
}

// Every id, key and action gets another number, and no agent has reason to act differently.
Scenario padded(Scenario scenario, bool wraps_roots) {
  for (auto& tree : scenario.trees) {
    edit_each_node(tree.second, [](Sketch& node) {
      if (node.head == "Sequence") node.children.insert(node.children.begin(), {"Log{message: 'new'}"});
    });
    // With no uuids, a wrapper of the root's own kind could as well be the old root.
    if (wraps_roots) tree.second = {tree.second.head == "Sequence" ? "Selector" : "Sequence", {tree.second}};
  }
  scenario.trees["a_new_tree"] = {"Sequence", {{"Check{value: 'aim > b'}"}, {"aim!(zeal, x)"}}};
  return scenario;
}

// Before some of the ticks, takes up the next of its versions until there are no more.
class Reloader {
 public:
  Reloader(std::uint64_t seed, std::vector<std::shared_ptr<const Library>> versions)
      : seed_(seed), versions_(std::move(versions)) {}

  // Returns the changes, marked for the story if there was a reload.
  Value maybe_reload(World& world, const Value& changes) {
    if (next_ == versions_.size() || !Dice(seed_ + changes.field("time").bits()).percent(20)) return changes;
    return changes.with_field(Value::string("after a reload"),
                              Value::boolean(world.adopt(versions_[next_++])));
  }

 private:
  std::uint64_t seed_;
  std::vector<std::shared_ptr<const Library>> versions_;
  std::size_t next_ = 0;
};

std::shared_ptr<const Library> loaded(const Scenario& scenario) {
  return test::library_of(scenario.all_files(), scenario.options);
}

// The awaited commands that a game would believe to be under way.
class Ledger {
 public:
  std::optional<std::string> check(const TickInput& input, const EngineRun& run) {
    for (const AgentId agent : input.despawn) open_.erase(agent);
    for (const CommandBatch& batch : run.output.batches) {
      for (const Command& command : batch.commands) {
        const CommandId id = batch.id_of(command);
        std::set<CommandId>& open = open_[command.agent];
        if (id == 0 || (command.action == kCancel ? open.erase(id) == 1 : open.insert(id).second)) continue;
        return "command " + std::to_string(id) + " was sent twice, or cancelled when it was not under way";
      }
    }
    for (const CommandResult& result : input.results) open_[result.agent].erase(result.id);
    for (const AgentSummary& agent : run.world.list()) {
      std::set<CommandId> listed;
      for (const AwaitedCommand& command : agent.awaiting) listed.insert(command.id);
      if (listed != open_[agent.id])
        return "agent " + std::to_string(agent.id) + " awaits other commands than the game knows of";
    }
    return std::nullopt;
  }

 private:
  std::map<AgentId, std::set<CommandId>> open_;
};

std::optional<std::string> loses_commands_between(const Scenario& scenario, const Scenario& other) {
  const auto first = loaded(scenario);
  const auto second = loaded(other);
  Reloader reloader(scenario.seed, {second, first, second, first, second, first, second, first});
  EngineRun run(first, scenario.seed);
  Responder responder(scenario.seed);
  Ledger ledger;
  Story story;
  for (const ScriptedTick& tick : scenario.ticks) {
    const Value changes = responder.complete(tick);
    const Value told = reloader.maybe_reload(run.world, changes);
    const TickInput input = test::tick_input_of(changes);
    run.tick(input);
    responder.observe(run.output);
    story.add(told, run.output);
    if (const auto problem = ledger.check(input, run)) return story.ending_in(*problem);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> differs_after_inert_reloads(const Scenario& scenario) {
  const Scenario plain = without_caches(scenario);
  const auto first = loaded(plain);
  const auto second = loaded(padded(plain, false));
  // The roots are wrapped last: taking a wrapper away removes a running node, which rightly restarts the
  // tree.
  Reloader reloader(scenario.seed, {second, first, second, first, loaded(padded(plain, true))});
  EngineRun steady(first, scenario.seed);
  EngineRun reloaded(first, scenario.seed);
  Responder responder(scenario.seed);
  Story story;
  for (const ScriptedTick& tick : scenario.ticks) {
    const Value changes = responder.complete(tick);
    const TickInput input = test::tick_input_of(changes);
    steady.tick(input);
    responder.observe(steady.output);
    story.add(reloader.maybe_reload(reloaded.world, changes), steady.output);
    reloaded.tick(input);
    const std::string wanted = steady.outcomes_and_variables();
    const std::string got = reloaded.outcomes_and_variables();
    if (got != wanted) return story.ending_in(first_difference("  steady", wanted, "reloaded", got));
  }
  return std::nullopt;
}

std::optional<std::string> loses_commands_in_reloads(const Scenario& scenario) {
  // Each agent's tree becomes the other's, or a stranger; the routines, which both may call, stay.
  Scenario other = scenario;
  Dice dice(~scenario.seed);
  std::swap(other.trees["tree0"], other.trees["tree1"]);
  other.trees[std::string(dice.pick("tree0;tree1;routine0"))] = random_trees(dice).at("routine0");
  return loses_commands_between(scenario, other);
}

std::optional<std::string> loses_commands_between_rules(const Scenario& scenario) {
  Scenario other = scenario;
  other.rules = 3 - scenario.rules;
  return loses_commands_between(scenario, other);
}

}  // namespace brainyard::sim
