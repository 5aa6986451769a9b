// The parts that keep one bad world or version from costing the others.
#include <gtest/gtest.h>

#include <filesystem>
#include <future>

#include "base/files/files.hpp"
#include "base/threads/resources.hpp"
#include "base/threads/worker_pool.hpp"
#include "server/versions/trial.hpp"
#include "server/worlds/memory_bound.hpp"
#include "server/worlds/tick_cost.hpp"
#include "tests/support/game.hpp"

namespace brainyard {
namespace {

CgroupLimits limits_from(const std::map<std::string, std::string>& files) {
  std::string root = testing::TempDir() + "brainyard-XXXXXX";
  EXPECT_TRUE(mkdtemp(root.data()));
  for (const auto& [path, text] : files) write_file_atomically(root + path, text);
  const CgroupLimits limits = read_cgroup_limits(root);
  std::filesystem::remove_all(root);
  return limits;
}

TEST(Cgroups, AServiceIsBoundByItsOwnGroupAndThoseAboveIt) {
  const CgroupLimits limits =
      limits_from({{"/proc/self/cgroup", "0::/system.slice/by.service\n"},
                   {"/sys/fs/cgroup/system.slice/by.service/cpu.max", "250000 100000\n"},
                   {"/sys/fs/cgroup/system.slice/by.service/memory.max", "max\n"},
                   {"/sys/fs/cgroup/system.slice/cpu.max", "max 100000\n"},
                   {"/sys/fs/cgroup/system.slice/memory.max", "4096\n"}});
  EXPECT_EQ(limits.processors, 2.5);
  EXPECT_EQ(limits.memory_bytes, 4096);
}

TEST(Cgroups, AContainerUnderVersionOneFindsItsLimitsAtTheTop) {
  const CgroupLimits limits =
      limits_from({{"/proc/self/cgroup", "4:memory:/docker/ab\n2:cpu,cpuacct:/docker/ab\n0::/\n"},
                   {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                   {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                   {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "2147483648\n"}});
  EXPECT_EQ(limits.processors, 0.5);
  EXPECT_EQ(limits.memory_bytes, 2147483648);
}

TEST(Cgroups, VersionOnesWaysToSayUnlimitedSetNoLimit) {
  const CgroupLimits limits =
      limits_from({{"/proc/self/cgroup", "4:memory:/\n1:cpu:/\n"},
                   {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                   {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"},
                   {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"}});
  EXPECT_FALSE(limits.processors);
  EXPECT_FALSE(limits.memory_bytes);
  EXPECT_FALSE(limits_from({}).processors);
}

TEST(WorkerPool, TheReserveTakesTasksWhileEveryWorkerIsHeldUp) {
  Worker only(0);
  Worker reserve(1);
  WorkerPool pool({&only}, nullptr, &reserve);
  std::promise<void> second_ran;
  std::future<void> second = second_ran.get_future();
  std::promise<std::future_status> waited;
  pool.submit([&](Worker&) { waited.set_value(second.wait_for(std::chrono::minutes(1))); },
              TaskLength::kLong);
  pool.submit([&](Worker&) { second_ran.set_value(); }, TaskLength::kLong);
  EXPECT_EQ(waited.get_future().get(), std::future_status::ready);
  pool.stop();
}

TEST(TickCost, HoldsUnderAVersionOnlyIfTheWorldsTreesAreUnchangedAndCallNoScript) {
  const auto files = [](const char* own, const char* other, const char* script = "") {
    return test::Files{
        {"t.json", test::tree_file(own)}, {"u.json", test::tree_file(other)}, {"s.lua", script}};
  };
  test::Game game(files("Sequence[sit, Wait{time: 1}]", "sit"));
  game.tick("{spawn: [{agent: 1, tree: 't'}]}");
  TickCost cost;
  const auto holds_under = [&](const test::Files& next) {
    return cost.holds_under(*test::library_of(next), game.world());
  };
  const test::Files other_changed = files("Sequence[sit, Wait{time: 1}]", "stand");
  EXPECT_TRUE(holds_under(other_changed));
  EXPECT_FALSE(holds_under(files("Sequence[sit, Wait{time: 2}]", "sit")));
  EXPECT_FALSE(
      holds_under(files("Sequence[sit, Wait{time: 1}]", "sit", "brainyard.watch('hp', function() end)")));

  // A tree that it has measured may be given to agents again.
  TickInput spawning;
  spawning.spawn.push_back({2, spawning.names.intern("u")});
  cost.add({}, spawning, 1);
  EXPECT_FALSE(holds_under(other_changed));
}

std::uint64_t grow_until_refused(MemoryShare& share) {
  std::uint64_t bytes = 0;
  while (const std::uint64_t room = share.room(2)) share.set(bytes += room);
  return bytes;
}

TEST(MemoryBound, WorldsThatGrowWithoutEndLeaveRoomForASteadyOneThatIsLarger) {
  MemoryBound bound{{1000000}};
  MemoryShare steady(bound);
  steady.set(600000);
  MemoryShare first(bound);
  MemoryShare second(bound);
  EXPECT_GT(grow_until_refused(first), 250000U);
  EXPECT_GT(grow_until_refused(second), 0U);
  EXPECT_LT(bound.bytes.taken, 1000000U);
  EXPECT_GT(steady.room(2), 0U);

  first.set(0);
  EXPECT_GT(second.room(2), 100000U);
}

TEST(TickCost, AnImportedBrainMayRunAnyTreeSoItsCostIsUnknown) {
  TickInput input;
  input.spawn.push_back({1, input.names.intern("t")});
  TickCost cost;
  cost.add({}, input, 100);
  EXPECT_TRUE(cost.is_known(input, 101));
  input.spawn[0].brain = Value::string("brain");
  EXPECT_FALSE(cost.is_known(input, 101));
}

class OnTrial : public testing::Test {
 protected:
  const ReloadOptions options_{};
  const Instant ends_ = Instant() + std::chrono::hours(1);
  const Instant later_ = ends_ + std::chrono::seconds(1);
  const Trial trial_{std::make_shared<Version>(test::library_of({{"t.json", test::tree_file("sit")}})), 0.0,
                     ends_};
  RunningTick tick_{.world = "w", .version = trial_.version->hash, .began = ends_ - std::chrono::seconds(1)};
};

TEST_F(OnTrial, ATickThatEndsAfterTheWindowIsStillJudgedByItsFaults) {
  EXPECT_FALSE(trial_.judge(options_, {tick_}, later_).over);
  trial_.version->agents_run = trial_.version->faults = 1000;
  EXPECT_EQ(trial_.judge(options_, {}, later_).failure,
            "has 1 faults for each agent run, against 0 before it");
}

TEST_F(OnTrial, ATickThatIsLongerThanTheWindowFailsTheVersion) {
  tick_.seconds = options_.rollback_window;
  EXPECT_EQ(trial_.judge(options_, {tick_}, later_).failure, "has spent 60.0 s in one tick of world 'w'");
}

TEST_F(OnTrial, OtherVersionsTicksAndLaterOnesDoNotCount) {
  tick_.stuck = true;
  RunningTick other = tick_;
  other.version = "other";
  tick_.began = later_;
  const Trial::Verdict verdict = trial_.judge(options_, {tick_, other}, later_);
  EXPECT_TRUE(verdict.over);
  EXPECT_EQ(verdict.failure, "");
}

}  // namespace
}  // namespace brainyard
