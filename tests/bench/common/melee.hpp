// The melee workload: two teams move about a map, and each agent attacks its nearest living enemy.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tests/bench/common/measure.hpp"

namespace brainyard::bench {

constexpr double kMeleeRadius = 30;

// Coordinates are multiples of a quarter, so squared distances are exact and every contender sees the same
// ties.
struct Combatant {
  std::uint64_t id;
  double x, y;
  int team, hp;
};

// One tick's fighters. The first `agents` think, and the rest are players.
struct MeleeTick {
  std::vector<Combatant> fighters;
  std::size_t agents;
  double side;  // Of the map.
};

struct MeleeAttack {
  std::uint64_t agent, target;
};

// The best target among those offered so far.
class NearestEnemy {
 public:
  explicit NearestEnemy(const Combatant& own) : own_(own) {}

  void offer(const Combatant& other) {
    const double dx = other.x - own_.x, dy = other.y - own_.y, squared = dx * dx + dy * dy;
    if (squared > squared_ || other.team == own_.team || other.hp <= 0) return;
    if (best_ && squared == squared_ && best_->id < other.id) return;
    best_ = &other;
    squared_ = squared;
  }
  double squared_distance() const { return squared_; }
  void attack(std::vector<MeleeAttack>& attacks) const {
    if (best_) attacks.push_back({own_.id, best_->id});
  }

 private:
  const Combatant& own_;
  const Combatant* best_ = nullptr;
  double squared_ = kMeleeRadius * kMeleeRadius;
};

// Each of these builds its index afresh, and adds the tick's attacks.
using MeleeSearch = void (*)(const MeleeTick&, std::vector<MeleeAttack>&);
void search_everybody(const MeleeTick& tick, std::vector<MeleeAttack>& attacks);
void search_grid(const MeleeTick& tick, std::vector<MeleeAttack>& attacks);
void search_nanoflann(const MeleeTick& tick, std::vector<MeleeAttack>& attacks);
void search_rtree(const MeleeTick& tick, std::vector<MeleeAttack>& attacks);

// With a player for every ten agents. All keep within `spread` of the map's corner, each way.
std::vector<MeleeTick> melee_ticks(std::size_t agents, std::size_t ticks, int side, int spread);

// Counts the attack, and adds it to a checksum of who attacked whom.
void count_attack(const MeleeAttack& attack, Counts& counts);

// Gives the nanoseconds for an agent-tick.
double time_search(MeleeSearch search, std::span<const MeleeTick> ticks, Counts& counts);

}  // namespace brainyard::bench
