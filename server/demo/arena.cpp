#include "server/demo/arena.hpp"

#include <algorithm>
#include <cmath>

namespace brainyard::demo {
namespace {

constexpr double kStepSeconds = static_cast<double>(kTickSpan) / 1e6;
constexpr EntityId kFirstHero = 1000000;
constexpr std::size_t kHeroes = 2;
constexpr double kHeroHp = 300;
constexpr double kHeroSpeed = 2.5;
constexpr double kHeroMostDamage = 45;
constexpr Micros kHeroSwing = 1000000;
constexpr double kMonsterHp = 100;
constexpr double kHealingASecond = 10;  // While it wanders.
constexpr double kArmsLength = 1.2;
constexpr double kWeaponReach = 2;
constexpr double kWanderReach = 12;
constexpr Micros kBriefAction = 600000;
// For commands that give none.
constexpr double kUsualSpeed = 2;
constexpr double kUsualDamage = 10;
// A script may make up any number of actions; the tally names only so many.
constexpr std::size_t kTalliedActions = 20;

double distance_between(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

Point inside_arena(Point place) {
  return {std::clamp(place.x, 0.0, kArenaWidth), std::clamp(place.y, 0.0, kArenaHeight)};
}

// One tick's walk, ending `gap` short of the goal; a negative speed walks away. True on arriving.
bool walk(Point& at, Point goal, double speed, double gap = 0) {
  const double distance = distance_between(at, goal);
  const double step = std::min(speed * kStepSeconds, std::max(distance - gap, 0.0));
  if (distance > 0)
    at = inside_arena({at.x + (goal.x - at.x) * step / distance, at.y + (goal.y - at.y) * step / distance});
  return step >= distance - gap;
}

double number_argument(const Value& args, std::string_view name, double otherwise) {
  constexpr double kLargest = 1e6;
  const Value& value = args.field(name);
  return value.is_number() ? std::clamp(value.as_number(), 0.0, kLargest) : otherwise;
}

Value position_value(Point place) { return Value::list({Value::number(place.x), Value::number(place.y)}); }

}  // namespace

Arena::Arena(std::size_t monsters, std::uint64_t seed) : random_(seed), monsters_(monsters) {
  while (heroes_.size() < kHeroes)
    heroes_.push_back({kFirstHero + heroes_.size(), anywhere(), anywhere(), kHeroHp});
  for (std::size_t index = 0; index < monsters; ++index) {
    monsters_[index].id = index;
    spawn(monsters_[index]);
    // Some start close by, so that there is a fight to see at once.
    if (index < 2 * kHeroes) monsters_[index].at = near(heroes_[index % kHeroes].at, kWeaponReach);
  }
}

Point Arena::anywhere() {
  std::uniform_real_distribution<double> share;
  return {share(random_) * kArenaWidth, share(random_) * kArenaHeight};
}

Point Arena::near(Point place, double reach) {
  std::uniform_real_distribution<double> offset(-reach, reach);
  return inside_arena({place.x + offset(random_), place.y + offset(random_)});
}

void Arena::spawn(Monster& monster) {
  monster = {{monster.id, anywhere(), {}, kMonsterHp}};
  news_.spawn.push_back({monster.id, news_.names.intern("monster")});
}

TickInput Arena::advance() {
  news_.time = time_ += kTickSpan;
  for (Body& hero : heroes_) play_hero(hero);
  for (Monster& monster : monsters_) play_monster(monster);
  report_perception();
  return std::exchange(news_, {});
}

// A hero fights the nearest monster in reach, or else goes looking for one.
void Arena::play_hero(Body& hero) {
  const auto closer = [&hero](const Monster& a, const Monster& b) {
    return distance_between(hero.at, a.at) < distance_between(hero.at, b.at);
  };
  const auto foe = std::min_element(monsters_.begin(), monsters_.end(), closer);
  if (distance_between(hero.at, foe->at) <= kWeaponReach) {
    if (time_ % kHeroSwing == 0) foe->hp -= std::uniform_real_distribution(0.0, kHeroMostDamage)(random_);
  } else if (walk(hero.at, hero.goal, kHeroSpeed)) {
    hero.goal = monsters_[random_() % monsters_.size()].at;
  }
}

void Arena::play_monster(Monster& monster) {
  if (monster.hp <= 0) {
    ++tally_.monsters_slain;
    news_.despawn.push_back(monster.id);
    return spawn(monster);
  }
  bool done = time_ >= monster.until;
  if (monster.doing == Doing::kWandering) {
    monster.hp = std::min(kMonsterHp, monster.hp + kHealingASecond * kStepSeconds);
    done = walk(monster.at, monster.goal, monster.speed);
  }
  if (monster.doing == Doing::kChasing)
    done = walk(monster.at, target_of(monster).at, monster.speed, kArmsLength);
  if (monster.doing == Doing::kFleeing) walk(monster.at, target_of(monster).at, -monster.speed);
  if (done) end_action(monster, true);
}

// Each monster learns `hp`, `pos`, and the nearest hero as `target` and `dist`. Heroes are entities.
void Arena::report_perception() {
  NameTable& names = news_.names;
  ColumnBlock seen{
      {}, {{names.intern("hp")}, {names.intern("pos")}, {names.intern("target")}, {names.intern("dist")}}};
  ColumnBlock heroes{{}, {{names.intern("hp")}, {names.intern("pos")}}};
  const auto add_body = [](ColumnBlock& block, const Body& body) {
    block.ids.push_back(body.id);
    block.columns[0].values.push_back(Value::number(std::ceil(body.hp)));
    block.columns[1].values.push_back(position_value(body.at));
  };
  for (const Monster& monster : monsters_) {
    const Body& hero = nearest_hero(monster.at);
    add_body(seen, monster);
    seen.columns[2].values.push_back(Value::unsigned_integer(hero.id));
    seen.columns[3].values.push_back(Value::number(distance_between(monster.at, hero.at)));
  }
  for (const Body& hero : heroes_) add_body(heroes, hero);
  news_.columns.push_back(std::move(seen));
  news_.entities.push_back(std::move(heroes));
}

void Arena::obey(const TickOutput& output) {
  for (const CommandBatch& batch : output.batches) {
    for (const Command& command : batch.commands) {
      Monster& monster = monsters_.at(command.agent);
      if (command.action != kCancel) {
        std::vector<MapEntry> args;
        for (const Argument& argument : batch.arguments_of(command)) {
          args.push_back({Value::string(output.text_of(batch, argument.name)), argument.value});
        }
        start(monster, output.text_of(batch, command.action), batch.id_of(command),
              Value::map(std::move(args)));
      } else if (monster.awaited == batch.id_of(command)) {
        monster.awaited = 0;
        monster.doing = Doing::kStanding;
      }
    }
  }
}

void Arena::start(Monster& monster, const std::string& action, CommandId id, const Value& args) {
  const bool named = tally_.commands.size() < kTalliedActions || tally_.commands.contains(action);
  ++tally_.commands[named ? action : "other"];
  const Doing doing = action == "wander"    ? Doing::kWandering
                      : action == "move_to" ? Doing::kChasing
                      : action == "flee"    ? Doing::kFleeing
                      : action == "attack"  ? Doing::kAttacking
                                            : Doing::kStanding;
  if (doing == Doing::kStanding) {
    // An action that the arena does not know succeeds at once, so that any tree can be tried.
    if (id != 0) news_.results.push_back({monster.id, id, true});
    return;
  }
  if (doing == Doing::kWandering && monster.doing != doing) monster.goal = near(monster.at, kWanderReach);
  end_action(monster, false);
  monster.doing = doing;
  monster.awaited = id;
  monster.target = args.field("target").to_unsigned().value_or(0);
  monster.speed = number_argument(args, "speed", kUsualSpeed);
  monster.until = time_ + kBriefAction;
  if (doing == Doing::kAttacking && !strike(monster, number_argument(args, "damage", kUsualDamage))) {
    end_action(monster, false);
  }
}

bool Arena::strike(const Monster& monster, double damage) {
  Body& hero = target_of(monster);
  if (distance_between(monster.at, hero.at) > kWeaponReach) return false;
  tally_.damage += damage;
  hero.hp -= damage;
  if (hero.hp <= 0) {
    ++tally_.heroes_slain;
    hero = {hero.id, anywhere(), anywhere(), kHeroHp};
  }
  return true;
}

void Arena::end_action(Monster& monster, bool success) {
  if (monster.awaited != 0) news_.results.push_back({monster.id, std::exchange(monster.awaited, 0), success});
  monster.doing = Doing::kStanding;
}

Body& Arena::nearest_hero(Point place) {
  return *std::min_element(heroes_.begin(), heroes_.end(), [place](const Body& a, const Body& b) {
    return distance_between(place, a.at) < distance_between(place, b.at);
  });
}

Body& Arena::target_of(const Monster& monster) {
  const EntityId index = monster.target - kFirstHero;
  return index < heroes_.size() ? heroes_[index] : nearest_hero(monster.at);
}

}  // namespace brainyard::demo
