#include "tools/arena/game.hpp"

#include <utility>

namespace brainyard::arena {
namespace {

constexpr double kStepSeconds = static_cast<double>(kTickSpan) / 1e6;
constexpr BodyId kFirstFoe = 1000000;
constexpr double kHeroSpeed = 2.5;
constexpr double kHeroMostDamage = 45;
constexpr Micros kHeroSwing = 1000000;
constexpr int kRaidersForABoss = 3;
constexpr double kSlamReach = 5, kSlamDamage = 30;
constexpr double kBoulderReach = 30, kBoulderDamage = 60;
constexpr double kArmsLength = 1.2;
constexpr double kWanderReach = 12;
constexpr double kMonsterSenses = 80;  // All of one tile.
constexpr Micros kBriefAction = 600000;
constexpr Micros kRouteKept = 1000000;

struct Nature {
  double hp;
  double reach;
  double healing;  // In each second of walking.
  Micros between_blows;
  Micros dead_for;
};

const Nature& nature_of(const Body& body) {
  // By Kind.
  static constexpr Nature kNatures[] = {{100, 2, 10, 0, 0}, {100, 6, 5, 500000, 2000000}, {300, 2, 0, 0, 0}};
  static constexpr Nature kBoss{2000, 3, 0, 0, 8000000}, kRaider{500, 2, 0, 0, 4000000};
  if (body.in_raid) return body.is_boss() ? kBoss : kRaider;
  return kNatures[static_cast<std::size_t>(body.kind)];
}

// True at the end of the route.
bool follow_route(Body& body, double stride) {
  for (; !body.route.empty(); body.route.pop_back()) {
    const Point next = body.route.back();
    const double distance = distance_between(body.at, next);
    if (distance > stride) {
      body.at = {body.at.x + (next.x - body.at.x) * stride / distance,
                 body.at.y + (next.y - body.at.y) * stride / distance};
      return false;
    }
    body.at = next;
    stride -= distance;
  }
  return true;
}

}  // namespace

double full_health_of(const Body& body) { return nature_of(body).hp; }

Game::Game(const GameOptions& options)
    : terrain_(static_cast<int>(options.tiles)),
      random_(options.seed),
      monsters_(options.monsters),
      next_foe_(kFirstFoe),
      monster_index_(terrain_),
      foe_index_(terrain_) {
  for (; foes_.size() < options.heroes; ++next_foe_) revive(foes_[next_foe_] = {next_foe_, Kind::kHero});
  for (Body& monster : monsters_) {
    monster.id = monster_list_.size();
    monster_list_.push_back(&monster);
    monster.in_raid = monster.id + options.bosses >= monsters_.size();
    revive(monster);
    // Some start beside a hero, so that there is a fight to see at once.
    if (monster.id < 2 * options.heroes)
      monster.at = near(foes_[kFirstFoe + monster.id % options.heroes].at, 2);
    if (monster.is_boss() && options.heroes > 0) add_raiders(monster);
  }
  index_bodies();
}

void Game::add_raiders(const Body& boss) {
  for (int count = 0; count < kRaidersForABoss; ++count, ++next_foe_) {
    Body& raider = foes_[next_foe_] = {.id = next_foe_, .kind = Kind::kHero, .in_raid = true};
    revive(raider);
    raider.at = near(boss.at, 8);
    boss_of_raider_[raider.id] = boss.id;
  }
}

Point Game::anywhere() {
  std::uniform_real_distribution<double> share;
  while (true) {
    const Point place{share(random_) * terrain_.width(), share(random_) * terrain_.height()};
    if (terrain_.is_open(place)) return place;
  }
}

// Somewhere in plain sight of `place`.
Point Game::near(Point place, double reach) {
  std::uniform_real_distribution<double> offset(-reach, reach);
  for (int tries = 0; tries < 20; ++tries) {
    const Point other{place.x + offset(random_), place.y + offset(random_)};
    if (terrain_.is_clear(place, other)) return other;
  }
  return place;
}

Body* Game::find_living(BodyId id) {
  const auto foe = foes_.find(id);
  Body* body = id < monsters_.size() ? &monsters_[id] : foe != foes_.end() ? &foe->second : nullptr;
  return body && body->is_alive() ? body : nullptr;
}

void Game::revive(Body& body) {
  body = {
      .id = body.id, .kind = body.kind, .at = anywhere(), .hp = nature_of(body).hp, .in_raid = body.in_raid};
}

Body& Game::add_player() {
  Body& player = foes_[next_foe_] = {next_foe_, Kind::kPlayer};
  ++next_foe_;
  revive(player);
  return player;
}

void Game::remove_player(Body& player) {
  player.has_left = true;
  player.hp = 0;
  happenings_.push_back({Happening::Type::kLeft, player.kind, player.id});
}

std::vector<Happening> Game::advance() {
  time_ += kTickSpan;
  for (auto& foe : foes_) play(foe.second);
  for (Body& monster : monsters_) play(monster);
  std::erase_if(foes_, [](const auto& foe) { return foe.second.has_left; });
  index_bodies();
  return std::exchange(happenings_, {});
}

void Game::index_bodies() {
  foe_list_.clear();
  for (auto& foe : foes_) foe_list_.push_back(&foe.second);
  foe_index_.fill(foe_list_);
  monster_index_.fill(monster_list_);
}

void Game::play(Body& body) {
  if (!body.is_alive()) {
    if (body.has_left || time_ < body.until) return;
    revive(body);
    happenings_.push_back({Happening::Type::kRespawned, body.kind, body.id});
    return;
  }
  if (body.kind == Kind::kHero) play_hero(body);
  if (body.doing == Doing::kWalking) {
    body.hp = std::min(nature_of(body).hp, body.hp + nature_of(body).healing * kStepSeconds);
    if (follow_route(body, body.speed * kStepSeconds)) end_order(body, Outcome::kDone);
  } else if (body.doing == Doing::kAttacking) {
    if (time_ >= body.until) end_order(body, Outcome::kDone);
  } else if (body.doing != Doing::kStanding) {
    const Body* target = find_living(body.target);
    if (!target) return end_order(body, Outcome::kNoTarget);
    body.doing == Doing::kChasing ? go_on_chasing(body, *target) : go_on_fleeing(body, *target);
  }
}

// A hero fights the nearest monster in reach, or else goes looking for one. A raider's boss comes first.
void Game::play_hero(Body& hero) {
  Body* boss = hero.in_raid ? find_living(boss_of_raider_.at(hero.id)) : nullptr;
  if (boss && distance_between(hero.at, boss->at) > nature_of(hero).reach) {
    if (hero.doing != Doing::kChasing) chase(hero, boss->id, kHeroSpeed, 0);
  } else if (Body* monster = boss ? boss : monster_index_.nearest(hero.at, nature_of(hero).reach)) {
    stop(hero);
    if (time_ % kHeroSwing == 0)
      wound(*monster, hero, std::uniform_real_distribution(0.0, kHeroMostDamage)(random_));
  } else if (hero.doing == Doing::kStanding) {
    walk_to(hero, monsters_[random_() % monsters_.size()].at, kHeroSpeed, 0);
  }
}

void Game::go_on_chasing(Body& body, const Body& target) {
  const double stride = body.speed * kStepSeconds;
  if (terrain_.is_clear(body.at, target.at)) {
    const double left = distance_between(body.at, target.at) - kArmsLength;
    body.route = {target.at};
    follow_route(body, std::clamp(left, 0.0, stride));
    body.route.clear();
    if (left <= stride) end_order(body, Outcome::kDone);
    return;
  }
  if (body.route.empty() || time_ >= body.until) {
    body.route = terrain_.find_route(body.at, target.at);
    body.until = time_ + kRouteKept;
    if (body.route.empty()) return end_order(body, Outcome::kUnreachable);
  }
  follow_route(body, stride);
}

// Straight away from the target, or as near to that as the walls allow.
void Game::go_on_fleeing(Body& body, const Body& target) {
  const double away = std::atan2(body.at.y - target.at.y, body.at.x - target.at.x);
  const double stride = body.speed * kStepSeconds;
  for (const double turn : {0.0, 0.8, -0.8, 1.5, -1.5}) {
    const Point next{body.at.x + stride * std::cos(away + turn), body.at.y + stride * std::sin(away + turn)};
    if (!terrain_.is_clear(body.at, next)) continue;
    body.at = next;
    break;
  }
  if (time_ >= body.until) end_order(body, Outcome::kDone);
}

void Game::begin(Body& body, Doing doing, double speed, Order order) {
  stop(body);
  body.doing = doing;
  body.speed = speed;
  body.order = order;
  body.until = time_ + kBriefAction;
}

void Game::end_order(Body& body, Outcome outcome) {
  if (body.order != 0)
    happenings_.push_back({Happening::Type::kOrderEnded, body.kind, body.id, 0, 0, body.order, outcome});
  body.order = 0;
  body.doing = Doing::kStanding;
  body.route.clear();
}

void Game::stop(Body& body) { end_order(body, Outcome::kInterrupted); }

Outcome Game::walk_to(Body& body, Point goal, double speed, Order order) {
  if (!body.is_alive()) return Outcome::kDead;
  std::vector<Point> route = terrain_.find_route(body.at, goal);
  if (route.empty()) return Outcome::kUnreachable;
  begin(body, Doing::kWalking, speed, order);
  body.route = std::move(route);
  return Outcome::kStarted;
}

Outcome Game::wander(Body& body, double speed, Order order) {
  const bool has_goal = body.doing == Doing::kWalking;
  return walk_to(body, has_goal ? body.route.front() : near(body.at, kWanderReach), speed, order);
}

Outcome Game::chase(Body& body, BodyId target, double speed, Order order) {
  if (!body.is_alive()) return Outcome::kDead;
  if (!find_living(target)) return Outcome::kNoTarget;
  begin(body, Doing::kChasing, speed, order);
  body.target = target;
  return Outcome::kStarted;
}

Outcome Game::flee(Body& body, BodyId target, double speed, Order order) {
  const Outcome outcome = chase(body, target, speed, order);
  if (outcome == Outcome::kStarted) body.doing = Doing::kFleeing;
  return outcome;
}

Outcome Game::attack(Body& body, BodyId target, double damage, Order order) {
  if (!body.is_alive()) return Outcome::kDead;
  Body* victim = find_living(target);
  if (!victim || victim == &body) return Outcome::kNoTarget;
  if (time_ < body.next_blow) return Outcome::kNotReady;
  if (distance_between(body.at, victim->at) > nature_of(body).reach || !sees(body, *victim))
    return Outcome::kOutOfReach;
  begin(body, Doing::kAttacking, 0, order);
  body.next_blow = time_ + nature_of(body).between_blows;
  wound(*victim, body, damage);
  return Outcome::kStarted;
}

Outcome Game::slam(const Body& monster) {
  if (!monster.is_alive()) return Outcome::kDead;
  foe_index_.for_each_near(monster.at, kSlamReach,
                           [&](Body& foe, double) { wound(foe, monster, kSlamDamage); });
  return Outcome::kDone;
}

Outcome Game::throw_boulder(const Body& monster, BodyId target) {
  if (!monster.is_alive()) return Outcome::kDead;
  Body* victim = find_living(target);
  if (!victim || victim == &monster) return Outcome::kNoTarget;
  if (distance_between(monster.at, victim->at) > kBoulderReach) return Outcome::kOutOfReach;
  wound(*victim, monster, kBoulderDamage);
  return Outcome::kDone;
}

Outcome Game::restore(Body& body) {
  if (!body.is_alive()) return Outcome::kDead;
  body.hp = nature_of(body).hp;
  return Outcome::kDone;
}

void Game::wound(Body& victim, const Body& attacker, double damage) {
  victim.hp = std::max(victim.hp - damage, 0.0);
  if (victim.kind != Kind::kMonster) score_.damage += damage;
  happenings_.push_back({Happening::Type::kHit, victim.kind, victim.id, attacker.id, damage});
  if (victim.is_alive()) return;
  ++(victim.kind == Kind::kMonster ? score_.monsters_slain
     : victim.kind == Kind::kHero  ? score_.heroes_slain
                                   : score_.players_slain);
  score_.bosses_slain += victim.is_boss();
  end_order(victim, Outcome::kDead);
  victim.until = time_ + nature_of(victim).dead_for;
  happenings_.push_back({Happening::Type::kDied, victim.kind, victim.id, attacker.id});
}

const Body* Game::nearest_foe(const Body& monster) const {
  return foe_index_.nearest(monster.at, kMonsterSenses);
}

bool Game::sees(const Body& body, const Body& other) const {
  return distance_between(body.at, other.at) <= kSight && terrain_.is_clear(body.at, other.at);
}

std::span<const Body* const> Game::in_sight_of(const Body& body, std::size_t most) {
  nearby_.clear();
  seen_.clear();
  for (const BodyIndex* index : {&monster_index_, &foe_index_})
    index->for_each_near(body.at, kSight, [this](const Body& other, double distance) {
      nearby_.emplace_back(distance, &other);
    });
  std::make_heap(nearby_.begin(), nearby_.end(), std::greater<>());
  for (auto end = nearby_.end(); end != nearby_.begin() && seen_.size() < most; --end) {
    const Body* other = nearby_.front().second;
    if (other != &body && sees(body, *other)) seen_.push_back(other);
    std::pop_heap(nearby_.begin(), end, std::greater<>());
  }
  return seen_;
}

}  // namespace brainyard::arena
