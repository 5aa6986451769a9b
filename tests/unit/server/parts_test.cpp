// The server's parts that can be tried one at a time.
#include <gtest/gtest.h>

#include <future>
#include <random>

#include "base/settings/settings.hpp"
#include "base/threads/worker_pool.hpp"
#include "core/load/json.hpp"
#include "core/value/text.hpp"
#include "server/storage/version_store.hpp"
#include "server/worlds/deployment.hpp"
#include "server/worlds/pending_changes.hpp"
#include "tests/support/game.hpp"
#include "tests/support/ticks.hpp"

namespace brainyard {
namespace {

TEST(Address, ReadsNamesAndBothKindsOfIpAddress) {
  for (const char* text : {"localhost:0", "10.0.0.1:65535", "[::1]:7400"})
    EXPECT_EQ(to_string(parse_address(text)), text);
  for (const char* text : {"7400", ":7400", "host:", "host:65536", "host:-1", "::1:7400", "host:1.5"}) {
    EXPECT_THROW(parse_address(text), UsageError) << text;
  }
}

TEST(WorldPattern, AStarStandsForAnyTextAndNothingElseIsSpecial) {
  for (const char* pattern : {"*", "zone-12", "zone-*", "*12", "z*e*2", "zone-12*", "**"}) {
    EXPECT_TRUE(matches_pattern("zone-12", pattern)) << pattern;
  }
  for (const char* pattern : {"", "zone", "zone-1?", "*1", "zone-12*2", "z*-*-*"}) {
    EXPECT_FALSE(matches_pattern("zone-12", pattern)) << pattern;
  }
}

TEST(StoredVersion, ComesBackWholeOrNotAtAll) {
  ProjectFiles files =
      test::project_of({{"狼.json", std::string("{\0}", 3)}, {"../a.b3-setting", ""}, {"lib/a.lua", "x"}});
  files.trees_folder_name = "brains";
  const std::string packed = pack_version(files);
  const std::optional<ProjectFiles> back = unpack_version(packed);
  ASSERT_TRUE(back);
  EXPECT_EQ(back->trees[0].bytes, files.trees[0].bytes);
  EXPECT_EQ(pack_version(*back), packed);
  for (std::size_t at = 0; at < packed.size(); ++at) {
    std::string damaged = packed;
    damaged[at] ^= 1;
    EXPECT_FALSE(unpack_version(damaged)) << at;
    EXPECT_FALSE(unpack_version(packed.substr(0, at))) << at;
  }
}

// Updates about a handful of agents and entities, so that they often meet.
class RandomUpdates {
 public:
  explicit RandomUpdates(unsigned seed) : random_(seed) {}

  Value next() {
    const std::vector<std::string> fields = {
        R"("despawn":[ID])",
        R"("spawn":[{"agent":ID,"tree":"t","vars":{"KEY":N}}])",
        R"("control":[{"agent":ID,"group":"KEY"}])",
        R"("shared":{"sKEY":N})",
        R"("forget":[ID])",
        R"("entities":[{"ids":[ID,ID],"vars":{"KEY":[N,N]}}])",
        R"("set":[{"agent":ID,"vars":{"KEY":N}}])",
        R"("columns":[{"agents":[ID,4],"vars":{"KEY":[N,N]}}])",
    };
    std::string text = R"("time":0)";
    for (const std::string& field : fields) {
      if (random_() % 3 == 0) text += "," + field;
    }
    replace(text, "ID", [this] { return std::to_string(1 + random_() % 3); });
    replace(text, "KEY", [this] { return random_() % 2 ? "a" : "b"; });
    replace(text, "N", [this] { return std::to_string(random_() % 1000); });
    return parse_json_value("{" + text + "}");
  }

 private:
  static void replace(std::string& text, std::string_view mark, const std::function<std::string()>& make) {
    for (std::size_t at = 0; (at = text.find(mark)) != std::string::npos;)
      text.replace(at, mark.size(), make());
  }

  std::mt19937 random_;
};

struct ObservedWorld {
  void tick(const TickInput& input) { world.tick(input, output, workspace); }

  // All that agents can see, after one more tick.
  std::string view() {
    tick({});
    std::string text;
    for (const auto& [agent, outcome] : test::outcome_by_agent(output)) {
      text += std::to_string(agent) + world.inspect(agent)->group + outcome + "\n";
    }
    return text;
  }

  World world;
  Workspace workspace{0};
  TickOutput output;
};

TEST(PendingChanges, JoinedUpdatesHaveTheEffectOfOneAfterAnother) {
  const auto library =
      test::library_of({{"t.json", R"json({"root":{"id":1,"name":"Command","input":["a","b","sa","sb"],
      "args":{"action":"see","bind":{"a1":"entity(1).a","b1":"entity(1).b","a2":"entity(2).a","b3":"entity(3).b"}}}})json"}});
  for (unsigned seed = 0; seed < 40; ++seed) {
    RandomUpdates updates(seed);
    ObservedWorld apart{World(library, 0)};
    ObservedWorld joined{World(library, 0)};
    PendingChanges pending;
    for (int round = 0; round < 5; ++round) {
      std::string sent;
      for (int count = 0; count < 4; ++count) {
        const Value update = updates.next();
        sent += to_json(update) + "\n";
        TickInput input = test::tick_input_of(update);
        apart.tick(input);
        pending.add(input, 1, [&joined](AgentId agent) { return joined.world.has_agent(agent); });
      }
      joined.tick(pending.take());
      ASSERT_EQ(joined.view(), apart.view()) << "seed " << seed << "\n" << sent;
    }
  }
}

TEST(WorkerPool, TheJobsOfOneTickRunOnceEachAndOnEveryWorker) {
  Worker first(0);
  Worker second(1);
  WorkerPool pool({&first, &second});
  std::vector<int> runs(1000);
  std::promise<void> second_job_began;
  const auto job = [&](std::size_t index, Workspace&) {
    if (index == 0) second_job_began.get_future().wait();  // Only another thread can end this wait.
    if (index == 1) second_job_began.set_value();
    ++runs[index];
  };
  std::promise<void> shared;
  pool.submit(WorkerPool::Task([&](Worker& own) {
                pool.share(runs.size(), job, own);
                shared.set_value();
              }),
              TaskLength::kLong);
  shared.get_future().wait();
  pool.stop();
  EXPECT_EQ(runs, std::vector<int>(1000, 1));
}

TEST(WorkerPool, ABriefTaskRunsBetweenJobsEvenWithOneWorkerAndALongOneWaits) {
  Worker only(0);
  WorkerPool pool({&only});
  std::string order;
  const auto noting = [&order](char mark) {
    return WorkerPool::Task([&order, mark](Worker&) { order += mark; });
  };
  const auto job = [&](std::size_t index, Workspace&) {
    order += std::to_string(index);
    if (index > 0) return;
    pool.submit(noting('L'), TaskLength::kLong);
    pool.submit(noting('b'), TaskLength::kBrief);
  };
  pool.submit(WorkerPool::Task([&](Worker& own) { pool.share(3, job, own); }), TaskLength::kLong);
  pool.stop();
  EXPECT_EQ(order, "0b12L");
}

TEST(WorkerPool, AJobsFailureReachesTheOwnerOfTheTick) {
  Worker first(0);
  Worker second(1);
  WorkerPool pool({&first, &second});
  const auto job = [](std::size_t index, Workspace&) {
    if (index == 50) throw std::bad_alloc();
  };
  pool.submit(WorkerPool::Task([&](Worker& own) { EXPECT_THROW(pool.share(100, job, own), std::bad_alloc); }),
              TaskLength::kLong);
  pool.stop();
}

}  // namespace
}  // namespace brainyard
