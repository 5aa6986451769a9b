#include "tests/bench/common/melee.hpp"

#include <numeric>

#include "tests/bench/common/scatter.hpp"

namespace brainyard::bench {

void search_everybody(const MeleeTick& tick, std::vector<MeleeAttack>& attacks) {
  for (const Combatant& own : std::span(tick.fighters).first(tick.agents)) {
    NearestEnemy nearest(own);
    for (const Combatant& other : tick.fighters) nearest.offer(other);
    nearest.attack(attacks);
  }
}

// Cells are as wide as the radius, and are filled by a counting sort.
void search_grid(const MeleeTick& tick, std::vector<MeleeAttack>& attacks) {
  static std::vector<std::uint32_t> starts;
  static std::vector<Combatant> sorted;
  // An empty border saves checking the edges.
  const auto across = static_cast<std::size_t>(tick.side / kMeleeRadius) + 3;
  const auto cell_of = [&](const Combatant& one) {
    return static_cast<std::size_t>(one.y / kMeleeRadius + 1) * across +
           static_cast<std::size_t>(one.x / kMeleeRadius + 1);
  };
  starts.assign(across * across + 2, 0);
  sorted.resize(tick.fighters.size());
  for (const Combatant& one : tick.fighters) ++starts[cell_of(one) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const Combatant& one : tick.fighters) sorted[starts[cell_of(one) + 1]++] = one;

  for (const Combatant& own : std::span(tick.fighters).first(tick.agents)) {
    NearestEnemy nearest(own);
    const std::size_t cell = cell_of(own);
    for (const std::size_t middle : {cell, cell - across, cell + across}) {
      for (std::size_t at = starts[middle - 1]; at < starts[middle + 2]; ++at) nearest.offer(sorted[at]);
    }
    nearest.attack(attacks);
  }
}

std::vector<MeleeTick> melee_ticks(std::size_t agents, std::size_t ticks, int side, int spread) {
  std::vector<MeleeTick> all(ticks, {{}, agents, static_cast<double>(side)});
  for (std::size_t tick = 0; tick < ticks; ++tick) {
    for (std::size_t one = 0; one < agents + agents / 10; ++one) {
      // Health changes every eighth tick, and a tenth are dead.
      const auto hp = static_cast<int>(scattered(one, 2 + (tick + one) / 8) % 10 * 10);
      all[tick].fighters.push_back({wide_id(one + 1), bouncing(2 * one, tick, spread, 2),
                                    bouncing(2 * one + 1, tick, spread, 2), static_cast<int>(one % 2), hp});
    }
  }
  return all;
}

void count_attack(const MeleeAttack& attack, Counts& counts) {
  ++counts["attack"];
  counts["checksum"] += scattered(attack.agent, attack.target);
}

double time_search(MeleeSearch search, std::span<const MeleeTick> ticks, Counts& counts) {
  std::vector<MeleeAttack> attacks;
  double nanoseconds = 0;
  for (const MeleeTick& tick : ticks) {
    attacks.clear();
    nanoseconds += nanoseconds_of([&] { search(tick, attacks); });
    for (const MeleeAttack& attack : attacks) count_attack(attack, counts);
  }
  return nanoseconds / static_cast<double>(ticks.size() * ticks.front().agents);
}

}  // namespace brainyard::bench
