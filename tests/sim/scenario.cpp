#include "tests/sim/scenario.hpp"

#include "core/embedded_file.hpp"
#include "core/value/text.hpp"
#include "tests/support/notation.hpp"

namespace brainyard {

std::span<const EmbeddedFile> simulated_project_files();

namespace sim {

std::string Sketch::notation() const {
  std::string text = head;
  for (const Sketch& child : children) text += (&child == &children.front() ? "[" : ", ") + child.notation();
  return children.empty() ? text : text + ']';
}

test::Files Scenario::tree_files() const {
  test::Files files;
  for (const auto& [name, root] : trees) {
    std::string text = test::tree_file(root.notation());
    if (name.starts_with("routine")) text.insert(1, R"("input": ["x", "n"], "output": ["y"], )");
    files.push_back({name + ".json", std::move(text)});
  }
  return files;
}

test::Files Scenario::all_files() const {
  test::Files files = tree_files();
  files.push_back({"sim.game.json", "{\"rules\": " + std::to_string(rules) +
                                        (space.is_null() ? "" : ", \"space\": " + to_json(space)) + "}"});
  for (const EmbeddedFile& file : simulated_project_files()) {
    files.push_back({std::string(file.path), std::string(file.content)});
  }
  return files;
}

Scenario random_scenario(std::uint64_t seed, Scale scale, int rules) {
  Dice dice(seed);
  Scenario scenario{.seed = seed, .rules = rules};
  scenario.options.unknown_leaves = UnknownLeaves::kCommand;
  Limits& limits = scenario.options.limits;
  limits.agent_steps = dice.percent(25) ? dice.between(2, 12) : 60;
  if (dice.percent(10)) limits.agent_commands = dice.between(2, 6);
  if (dice.percent(20)) limits.agent_events = dice.between(2, 5);
  scenario.trees = random_trees(dice);
  scenario.ticks = random_ticks(dice, scale);
  return scenario;
}

}  // namespace sim
}  // namespace brainyard
