// Games, servers and a store, under every fault that docs/recovery.md and docs/cluster.md make a promise
// about. FAULT_SEEDS sets how many histories are tried, and FAULT_FIRST_SEED where they start.
#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/unit/server/faults/player.hpp"

namespace brainyard::faults {
namespace {

#ifdef NDEBUG
constexpr std::uint64_t kDefaultHistories = 1000;
#else
constexpr std::uint64_t kDefaultHistories = 30;
#endif

constexpr std::size_t kStormySteps = 300;
constexpr std::size_t kMostCalmSteps = 20000;
constexpr std::size_t kDeepestCall = 3;

enum class StoreKind : std::uint8_t { kFolder, kRedis };

class Simulation {
 public:
  Simulation(History& history, Brains& brains, StoreKind kind) : history_(history), around_{history, brains} {
    history.flakiness = dice().percent(50) ? 0 : dice().between(1, 8);
    may_lose_data_ = dice().percent(30);
    around_.options.checkpoint_ticks = dice().between(1, 6);
    around_.let_others_run = [this] { let_others_run(); };
    if (kind == StoreKind::kFolder) {
      around_.disk = std::make_shared<ModelDisk>(history);
    } else {
      around_.redis = &redis_.emplace(history);
    }
    machines_.resize(redis_ ? dice().between(2, 3) : 1);
    for (const char* world : {"forest", "cave"})
      players_.emplace_back(around_, world, [this](const std::string& name) { return dial(name); });
  }

  void run() {
    while (steps_ < kStormySteps && history_.broken.empty()) step();
    history_.calm = true;
    history_.note("all", "calms down");
    for (Player& player : players_) {
      const std::uint64_t goal = player.ticks_applied() + 8;
      while (player.ticks_applied() < goal && history_.broken.empty()) step();
    }
  }

 private:
  sim::Dice& dice() { return history_.dice; }

  std::shared_ptr<Wire> dial(const std::string& world) {
    Machine* const machine = machines_[dice().below(machines_.size())].get();
    return machine && !machine->crashed() ? machine->accept(world) : nullptr;
  }

  void step() {
    history_.require(++steps_ < kStormySteps + kMostCalmSteps, "games go on once the faults have stopped");
    history_.now += 1ms * static_cast<std::int64_t>(dice().below(dice().percent(10) ? 300 : 10));
    if (history_.trouble(4)) {
      // Troubles come in bursts, since it is their combinations that are hard.
      Machine* const machine = machines_[dice().below(machines_.size())].get();
      do {
        make_trouble(machine);
      } while (dice().percent(50));
    }
    players_[dice().below(players_.size())].step();
    for (std::unique_ptr<Machine>& machine : machines_) {
      if (!machine || (machine->crashed() && !machine->in_a_call() && dice().percent(20))) restart(machine);
      if (machine->host().status().handing_over && (history_.calm || machine->host().status().worlds == 0) &&
          dice().percent(5)) {
        machine->host().set_draining(false);
      }
      machine->step();
    }
    if (redis_ && dice().percent(3)) redis_->deliver_a_delayed_call();
    if (redis_ && may_lose_data_ && dice().percent(5)) redis_->sync();
  }

  // From inside some machine's call to the store.
  void let_others_run() {
    if (depth_ == kDeepestCall) {
      history_.now += 10ms;
      return;
    }
    ++depth_;
    for (std::size_t left = dice().between(1, 6); left > 0; --left) step();
    --depth_;
  }

  void restart(std::unique_ptr<Machine>& machine) {
    machine.reset();
    if (around_.disk) around_.disk->cut_power();
    machine = std::make_unique<Machine>(around_, fmt::format("server{}", ++starts_));
    history_.note(machine->name(), "starts");
  }

  Time a_while() { return history_.now + 1ms * static_cast<std::int64_t>(dice().below(2 * kLease.count())); }

  void make_trouble(Machine* machine) {
    if (!machine || machine->crashed()) return;
    std::string_view trouble = dice().pick(
        "crashes;pauses;is cut off;is cut off;reloads;drains;drops a game;drops a game;sees a game restart;"
        "sees Redis restart");
    if (!redis_ && (trouble == "drains" || trouble == "sees Redis restart")) trouble = "crashes";
    history_.note(machine->name(), trouble);
    Player& player = players_[dice().below(players_.size())];
    if (trouble == "crashes") machine->crash();
    if (trouble == "pauses") machine->paused_until = a_while();
    if (trouble == "is cut off") machine->cut_off_until = a_while();
    if (trouble == "reloads") machine->deploy_another_version();
    if (trouble == "drains") machine->host().set_draining(true);
    if (trouble == "drops a game") player.lose_connection();
    if (trouble == "sees a game restart") player.start_over();
    if (trouble == "sees Redis restart") restart_redis();
  }

  void restart_redis() {
    history_.data_lost |= may_lose_data_;
    if (!may_lose_data_) redis_->sync();
    if (may_lose_data_ && dice().percent(25)) {
      history_.note("redis", "is emptied");
      return redis_->flush();
    }
    if (may_lose_data_) history_.note("redis", "loses unsynced writes");
    redis_->restart();
  }

  History& history_;
  Surroundings around_;
  std::optional<ModelRedis> redis_;
  std::vector<std::unique_ptr<Machine>> machines_;
  std::deque<Player> players_;
  bool may_lose_data_ = false;
  std::size_t steps_ = 0;
  std::size_t depth_ = 0;
  std::size_t starts_ = 0;
};

std::uint64_t fault_setting(const char* name, std::uint64_t fallback) {
  const char* text = std::getenv(name);
  return text ? std::stoull(text) : fallback;
}

class Faults : public testing::Test {
 protected:
  void SetUp() override { configure_log(LogFormat::kText, LogLevel{UINT8_MAX}); }
  void TearDown() override { configure_log(LogFormat::kText, LogLevel::kError); }

  std::string trace_of(std::uint64_t seed, StoreKind kind) {
    Tally ignored;
    History history(seed, ignored, true);
    Simulation(history, brains_, kind).run();
    return history.trace;
  }

  void expect_promises_kept(StoreKind kind, std::initializer_list<std::string_view> reached) {
    const std::uint64_t first = fault_setting("FAULT_FIRST_SEED", 1);
    const std::uint64_t count = fault_setting("FAULT_SEEDS", kDefaultHistories);
    Tally tally;
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
      std::string broken;
      {
        History history(seed, tally, false);
        Simulation(history, brains_, kind).run();
        broken = history.broken;
      }
      ASSERT_TRUE(broken.empty()) << trace_of(seed, kind) << "BROKEN: " << broken
                                  << "\nTo see it again: FAULT_SEEDS=1 FAULT_FIRST_SEED=" << seed;
    }
    if (count < kDefaultHistories) return;
    for (const std::string_view event : reached) EXPECT_GT(tally[event], 0U) << "no history has: " << event;
    if (!std::getenv("FAULT_SEEDS")) return;
    for (const auto& [event, times] : tally) fmt::print("{:>10} {}\n", times, event);
  }

  Brains brains_;
};

TEST_F(Faults, OneServerOnAFolderKeepsItsPromises) {
  expect_promises_kept(StoreKind::kFolder,
                       {"tears a write", "loses an unsynced write", "goes back", "takes over",
                        "has closed its world", "gets no answer from the store"});
}

TEST_F(Faults, AClusterKeepsItsPromises) {
  expect_promises_kept(StoreKind::kRedis,
                       {"loses unsynced writes", "gets a delayed call", "fences a call", "goes back",
                        "takes over", "is told moved", "is told draining", "is told unavailable",
                        "is told state_lost", "stores a checkpoint in parts"});
}

TEST_F(Faults, ASeedDecidesItsWholeHistory) {
  for (const StoreKind kind : {StoreKind::kFolder, StoreKind::kRedis}) {
    EXPECT_EQ(trace_of(1, kind), trace_of(1, kind));
    EXPECT_NE(trace_of(1, kind), trace_of(2, kind));
  }
}

}  // namespace
}  // namespace brainyard::faults
