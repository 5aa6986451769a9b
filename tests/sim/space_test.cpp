// The random scenarios again, with space. SIM_SEEDS and SIM_FIRST_SEED choose them.
#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/sim/checks.hpp"
#include "tests/sim/random_space.hpp"
#include "tests/sim/shrink.hpp"

namespace brainyard::sim {
namespace {

void expect_in_space(const Check& check, Scale scale, std::uint64_t thinning) {
  const auto setting = [](const char* name, std::uint64_t fallback) -> std::uint64_t {
    return std::getenv(name) ? std::stoull(std::getenv(name)) : fallback;
  };
  const std::uint64_t first = setting("SIM_FIRST_SEED", 1);
  for (std::uint64_t seed = first; seed < first + setting("SIM_SEEDS", 40); seed += thinning) {
    Scenario scenario = random_scenario(seed, scale, seed % 4 == 0 ? 1 : 2);
    add_space(scenario, scale);
    if (check(scenario)) FAIL() << shrink_and_describe(scenario, check);
  }
}

TEST(InSpace, TheEngineAgreesWithAReferenceThatMeasuresEveryDistanceAndNeverSleeps) {
  Sleep sleep;
  expect_in_space([&sleep](const Scenario& scenario) { return differs_from_reference(scenario, sleep); }, {},
                  1);
  if (std::getenv("SIM_SEEDS")) return;  // A few seeds may have few sleepers.
  EXPECT_GT(sleep.asleep, sleep.agent_ticks / 10) << "the scenarios no longer put sleeping to the test";
}

TEST(InSpace, ARestoredWorldCarriesOnAsIfNothingHadHappened) {
  expect_in_space(differs_when_restored, {}, 3);
}

TEST(InSpace, AReloadThatChangesNoMeaningChangesNoOutcome) {
  expect_in_space(differs_after_inert_reloads, {}, 7);
}

// Most agents have no position, or each search would find thousands.
TEST(InSpace, TheNumberOfThreadsChangesNoByte) {
  std::size_t most_jobs = 0;
  for (const std::uint64_t seed : {1, 2}) {
    Scenario scenario = random_scenario(seed, {.agents = 3600, .ticks = 4}, 2);
    add_space(scenario, {.agents = 100}, 36);
    EXPECT_EQ(differs_across_threads(scenario, most_jobs), std::nullopt) << "seed " << seed;
  }
  EXPECT_GE(most_jobs, 3U);
}

}  // namespace
}  // namespace brainyard::sim
