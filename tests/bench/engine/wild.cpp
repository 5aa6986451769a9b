// Wild: mobs wait all over a large map for players, who roam only a tenth of it.
#include <algorithm>
#include <array>
#include <set>

#include "tests/bench/common/scatter.hpp"
#include "tests/bench/common/skirmish.hpp"
#include "tests/bench/engine/workloads.hpp"

namespace brainyard::bench {
namespace {

constexpr const char* kWildGame = R"({"rules": 2, "space": {"position": "pos"}})";
constexpr const char* kWildTree = R"json({"root": {"id": 1, "name": "Sequence", "children": [
  {"id": 2, "name": "WaitUntil", "args": {"value": "nearest(20)"}},
  {"id": 3, "name": "Command", "args": {"action": "alert"}},
  {"id": 4, "name": "WaitUntil", "args": {"value": "not nearest(20)"}},
  {"id": 5, "name": "Command", "args": {"action": "calm"}}]}})json";

// One mob stands somewhere in each square of 10 by 10. The players keep to the first tenth of the columns.
class Wild {
 public:
  explicit Wild(const Options& options)
      : across_(options.size(1000, 60)), players_(options.size(1000, 8)), ticks_(options.size(100, 12)) {
    std::set<std::size_t> before;
    for (std::size_t tick = 1; tick <= ticks_; ++tick) {
      const std::set<std::size_t> now = mobs_near_players(tick);
      for (const std::size_t mob : now) right_answer_["alert"] += !before.contains(mob);
      for (const std::size_t mob : before) right_answer_["calm"] += !now.contains(mob);
      before = now;
    }
  }

  // The nanoseconds for a tick, with the mobs of that share of the columns.
  double time(std::size_t tenths) const {
    Match match(load({.trees = {{"wild.game.json", kWildGame}, {"mob.json", kWildTree}}}));
    match.spawn(spawning(across_ * tenths / 10));
    double nanoseconds = 0;
    for (std::size_t tick = 1; tick <= ticks_; ++tick) {
      const double spent = match.tick(roaming(tick));
      if (tick > kSettlingTicks) nanoseconds += spent;
    }
    expect_counts("the engine", match.counts, right_answer_);
    return nanoseconds / static_cast<double>(ticks_ - kSettlingTicks);
  }

 private:
  static constexpr std::size_t kSquare = 10, kRadius = 20;
  // In these, the newly spawned mobs are still going to sleep.
  static constexpr std::size_t kSettlingTicks = 2;

  struct Place {
    Value value_in(TickInput& input) const { return input.store.list(std::array{x, y}); }

    double x, y;
  };

  Place mob_at(std::size_t mob) const {
    const auto within = [&](std::size_t square, std::uint64_t axis) {
      return static_cast<double>(4 * kSquare * square + scattered(mob, axis) % (4 * kSquare)) / 4;
    };
    return {within(mob % across_, 2), within(mob / across_, 3)};
  }

  Place player_at(std::size_t player, std::size_t tick) const {
    return {bouncing(2 * player, tick, across_ * kSquare / 10 - kRadius - 1, 2),
            bouncing(2 * player + 1, tick, across_ * kSquare - 1, 2)};
  }

  std::set<std::size_t> mobs_near_players(std::size_t tick) const {
    const auto first = [](double along) {
      return static_cast<std::size_t>(std::max(along - kRadius, 0.0)) / kSquare;
    };
    const auto end = [&](double along) {
      return std::min(first(along) + 2 * kRadius / kSquare + 1, across_);
    };
    std::set<std::size_t> mobs;
    for (std::size_t player = 0; player < players_; ++player) {
      const auto [x, y] = player_at(player, tick);
      for (std::size_t row = first(y); row < end(y); ++row) {
        for (std::size_t mob = row * across_ + first(x); mob < row * across_ + end(x); ++mob) {
          const double dx = mob_at(mob).x - x, dy = mob_at(mob).y - y;
          if (dx * dx + dy * dy <= kRadius * kRadius) mobs.insert(mob);
        }
      }
    }
    return mobs;
  }

  TickInput spawning(std::size_t columns) const {
    TickInput input;
    ColumnBlock& block = input.columns.emplace_back();
    Column& positions = block.columns.emplace_back(Column{input.names.intern("pos"), {}});
    const InputName tree = input.names.intern("mob");
    for (std::size_t mob = 0; mob < across_ * across_; ++mob) {
      if (mob % across_ >= columns) continue;
      input.spawn.push_back({wide_id(mob + 1), tree});
      block.ids.push_back(wide_id(mob + 1));
      positions.values.push_back(mob_at(mob).value_in(input));
    }
    return input;
  }

  TickInput roaming(std::size_t tick) const {
    TickInput input{.time = static_cast<Micros>(tick) * kSecond};
    ColumnBlock& block = input.entities.emplace_back();
    Column& positions = block.columns.emplace_back(Column{input.names.intern("pos"), {}});
    for (std::size_t player = 0; player < players_; ++player) {
      block.ids.push_back(wide_id(across_ * across_ + 1 + player));
      positions.values.push_back(player_at(player, tick).value_in(input));
    }
    return input;
  }

  std::size_t across_, players_, ticks_;
  Counts right_answer_;
};

}  // namespace

Figures wild_workload(const Options& options) {
  const Wild wild(options);
  Figures figures = median_of_rounds(options, [&] {
    return Figures{{"all_ms", wild.time(10) / 1e6}, {"tenth_ms", wild.time(1) / 1e6}};
  });
  figures["ratio"] = figures["all_ms"] / figures["tenth_ms"];
  return figures;
}

}  // namespace brainyard::bench
