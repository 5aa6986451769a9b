#include "tools/arena/monster_brains.hpp"

namespace brainyard::arena {
namespace {

constexpr std::string_view kMonsterTree = "monster";
// For commands that give none.
constexpr double kUsualSpeed = 2;
constexpr double kUsualDamage = 10;
// A script may make up any number of actions; the tally names only so many.
constexpr std::size_t kTalliedActions = 20;

double bounded(std::optional<double> given, double otherwise) {
  return std::clamp(given.value_or(otherwise), 0.0, 1e6);
}

double hundredths(double number) { return std::round(number * 100) / 100; }

std::vector<double> numbers(std::initializer_list<int> cells) { return {cells.begin(), cells.end()}; }

brains::Vec position_of(const Body& body) { return {hundredths(body.at.x), hundredths(body.at.y)}; }

}  // namespace

MonsterBrains::MonsterBrains(Game& game, std::string_view world_name, const game::Options& options)
    : game_(game), world_(world_name, options) {
  typed_.handle(*this);
  // An action that the arena does not know succeeds at once, so that any tree can be tried.
  world_.on_command([this](const game::Command& command) {
    obey(command.action, command, [](Body&) { return Outcome::kDone; });
  });
  describe_map();
  for (const Body& monster : game_.monsters()) world_.spawn(monster.id, kMonsterTree);
}

// The console's map draws these.
void MonsterBrains::describe_map() {
  const Terrain& terrain = game_.terrain();
  std::vector<std::vector<double>> walls;
  walls.reserve(terrain.walls().size());
  for (const Wall& wall : terrain.walls())
    walls.push_back(numbers({wall.x, wall.y, wall.width, wall.height}));
  typed_.set_shared_map_walls(walls);
  typed_.set_shared_map_bounds(numbers({0, 0, terrain.width(), terrain.height()}));
}

void MonsterBrains::perceive(std::span<const Happening> happenings) {
  for (const Happening& happening : happenings) hear(happening);
  for (const Body& monster : game_.monsters()) {
    const Body* foe = game_.nearest_foe(monster);
    typed_.set_hp(monster.id, std::ceil(monster.hp));
    typed_.set_pos(monster.id, position_of(monster));
    if (foe) {
      typed_.set_target(monster.id, foe->id);
      typed_.set_dist(monster.id, hundredths(distance_between(monster.at, foe->at)));
    } else {
      typed_.clear_target(monster.id);
      typed_.clear_dist(monster.id);
    }
    typed_.set_visible(monster.id, foe && game_.sees(monster, *foe));
  }
  for (const Body* foe : game_.foes()) {
    typed_.set_entity_hp(foe->id, std::ceil(foe->hp));
    typed_.set_entity_pos(foe->id, position_of(*foe));
  }
}

void MonsterBrains::hear(const Happening& happening) {
  if (happening.type == Happening::Type::kLeft) world_.forget(happening.body);
  if (happening.kind != Kind::kMonster) return;
  if (happening.type == Happening::Type::kOrderEnded)
    world_.result(happening.body, happening.order, happening.outcome == Outcome::kDone);
  if (happening.type == Happening::Type::kRespawned) {
    world_.despawn(happening.body);
    world_.spawn(happening.body, kMonsterTree);
  }
}

template <class AnyCommand, class Start>
void MonsterBrains::obey(std::string_view action, const AnyCommand& command, Start start) {
  if (command.agent >= game_.monsters().size()) return;
  const bool named = commands_.size() < kTalliedActions || commands_.contains(action);
  ++commands_[std::string(named ? action : "other")];
  const Outcome outcome = start(game_.monsters()[command.agent]);
  if (outcome != Outcome::kStarted && command.id != 0)
    world_.result(command.agent, command.id, outcome == Outcome::kDone);
}

BodyId MonsterBrains::target_of(const Body& monster, std::optional<BodyId> given) const {
  if (given) return *given;
  const Body* nearest = game_.nearest_foe(monster);
  return nearest ? nearest->id : UINT64_MAX;
}

void MonsterBrains::on_wander(const brains::WanderCommand& command) {
  obey("wander", command,
       [&](Body& monster) { return game_.wander(monster, bounded(command.speed, kUsualSpeed), command.id); });
}

void MonsterBrains::on_move_to(const brains::MoveToCommand& command) {
  obey("move_to", command, [&](Body& monster) {
    return game_.chase(monster, target_of(monster, command.target), bounded(command.speed, kUsualSpeed),
                       command.id);
  });
}

void MonsterBrains::on_flee(const brains::FleeCommand& command) {
  obey("flee", command, [&](Body& monster) {
    return game_.flee(monster, target_of(monster, command.target), bounded(command.speed, kUsualSpeed),
                      command.id);
  });
}

void MonsterBrains::on_attack(const brains::AttackCommand& command) {
  obey("attack", command, [&](Body& monster) {
    return game_.attack(monster, target_of(monster, command.target), bounded(command.damage, kUsualDamage),
                        command.id);
  });
}

void MonsterBrains::cancelled(game::AgentId agent, game::CommandId id) {
  if (agent >= game_.monsters().size()) return;
  Body& monster = game_.monsters()[agent];
  if (monster.order != id) return;
  monster.order = 0;
  game_.stop(monster);
}

}  // namespace brainyard::arena
