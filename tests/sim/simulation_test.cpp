// SIM_SEEDS sets how many scenarios are tried, and SIM_FIRST_SEED where they start. A failure prints its
// seed.
#include <gtest/gtest.h>

#include <cstdlib>

#include "core/library/load_library.hpp"
#include "tests/sim/checks.hpp"
#include "tests/sim/reference/kinds.hpp"
#include "tests/sim/shrink.hpp"

namespace brainyard::sim {
namespace {

#ifdef NDEBUG
constexpr std::uint64_t kDefaultSeeds = 150;
#else
constexpr std::uint64_t kDefaultSeeds = 32;
#endif

std::uint64_t setting(const char* name, std::uint64_t fallback) {
  const char* text = std::getenv(name);
  return text ? std::stoull(text) : fallback;
}

// Slow checks take only one seed in `thinning`, and the two sets of rules by turns.
void expect_of_every_scenario(const Check& check, Scale scale, std::uint64_t thinning) {
  const std::uint64_t first = setting("SIM_FIRST_SEED", 1);
  for (std::uint64_t seed = first; seed < first + setting("SIM_SEEDS", kDefaultSeeds); seed += thinning) {
    for (const int rules : {1, 2}) {
      if (thinning > 1 && (seed - first) / thinning % 2 == (rules == 1 ? 1U : 0U)) continue;
      SCOPED_TRACE("seed " + std::to_string(seed) + ", rules " + std::to_string(rules));
      const Scenario scenario = random_scenario(seed, scale, rules);
      if (check(scenario)) FAIL() << shrink_and_describe(scenario, check);
    }
  }
}

TEST(Simulation, TheEngineAgreesWithTheReference) {
  Sleep sleep;
  expect_of_every_scenario(
      [&sleep](const Scenario& scenario) { return differs_from_reference(scenario, sleep); }, {}, 1);
  if (HasFailure() || setting("SIM_SEEDS", kDefaultSeeds) < kDefaultSeeds) return;
  EXPECT_GT(sleep.asleep, sleep.agent_ticks / 10) << "the scenarios no longer put sleeping to the test";
}

TEST(Simulation, TheEngineAgreesWithTheReferenceOnCrowds) {
  Sleep sleep;
  const Check check = [&sleep](const Scenario& scenario) { return differs_from_reference(scenario, sleep); };
  expect_of_every_scenario(check, {.agents = 80, .ticks = 25}, 32);
}

TEST(Simulation, TheGeneratorReachesEveryNodeOfTheReference) {
  std::set<std::string> missed;
  for (const auto& kind : reference::all_kinds()) missed.insert(kind.first);
  for (std::uint64_t seed = 1; seed <= 1000 && !missed.empty(); ++seed) {
    for (const std::string& name : kinds_run_in(random_scenario(seed, {.agents = 3, .ticks = 8})))
      missed.erase(name);
  }
  EXPECT_EQ(missed, std::set<std::string>());
}

TEST(Simulation, TheReferenceKnowsEveryBuiltInNode) {
  const std::vector<NodeSpec> nodes =
      load_library(test::project_of(random_scenario(1).all_files()), {}).nodes;
  ASSERT_GT(nodes.size(), 50U);
  for (const NodeSpec& node : nodes) {
    EXPECT_TRUE(node.hidden || reference::all_kinds().contains(node.name))
        << node.name
        << " needs a function in tests/sim/reference and a pattern in tests/sim/random_trees.cpp";
  }
}

TEST(Simulation, ARestoredWorldCarriesOnAsIfNothingHadHappened) {
  expect_of_every_scenario(differs_when_restored, {}, 2);
}

TEST(Simulation, AReloadThatChangesNoMeaningChangesNoOutcome) {
  expect_of_every_scenario(differs_after_inert_reloads, {}, 3);
}

TEST(Simulation, AReloadToOtherTreesLosesNoAwaitedCommand) {
  expect_of_every_scenario(loses_commands_in_reloads, {}, 3);
}

TEST(Simulation, AReloadToOtherRulesAndBackLosesNoAwaitedCommand) {
  expect_of_every_scenario(loses_commands_between_rules, {}, 6);
}

TEST(Simulation, TheNumberOfThreadsChangesNoByte) {
  std::size_t most_jobs = 0;
  const Check check = [&most_jobs](const Scenario& scenario) {
    return differs_across_threads(scenario, most_jobs);
  };
  expect_of_every_scenario(check, {.agents = 3600, .ticks = 12}, 50);
  EXPECT_GE(most_jobs, 3U);
}

// Most ticks then pause, many trees are cut short, and the world is often full.
Scenario with_tight_budgets(Scenario scenario, std::uint64_t agents) {
  Limits& limits = scenario.options.limits;
  limits.agent_work = 500;
  limits.world_work = 300 * agents;
  limits.world_bytes = 400 * agents;
  return scenario;
}

TEST(Simulation, ARestoredWorldSpendsItsBudgetsAlike) {
  const Check check = [](const Scenario& scenario) {
    return differs_when_restored(with_tight_budgets(scenario, 60));
  };
  expect_of_every_scenario(check, {.agents = 60, .ticks = 15}, 8);
}

}  // namespace
}  // namespace brainyard::sim
