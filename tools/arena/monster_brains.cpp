#include "tools/arena/monster_brains.hpp"

namespace brainyard::arena {
namespace {

constexpr std::string_view kMonsterTree = "monster";
// For commands that give none.
constexpr double kUsualSpeed = 2;
constexpr double kUsualDamage = 10;
// A script may make up any number of actions; the tally names only so many.
constexpr std::size_t kTalliedActions = 20;

double number_argument(const game::Command& command, std::string_view name, double otherwise) {
  return std::clamp(command.args[name].as_double(otherwise), 0.0, 1e6);
}

double hundredths(double number) { return std::round(number * 100) / 100; }

game::Value position_value(const Body& body) {
  return game::Value::list({hundredths(body.at.x), hundredths(body.at.y)});
}

}  // namespace

MonsterBrains::MonsterBrains(Game& game, std::string_view world_name, const game::Options& options)
    : game_(game), world_(world_name, options) {
  world_.on_command([this](const game::Command& command) { obey(command); });
  world_.on_cancel([this](game::AgentId agent, game::CommandId id) {
    if (agent >= game_.monsters().size()) return;
    Body& monster = game_.monsters()[agent];
    if (monster.order != id) return;
    monster.order = 0;
    game_.stop(monster);
  });
  describe_map();
  for (const Body& monster : game_.monsters()) world_.spawn(monster.id, kMonsterTree);
}

// The console's map draws these.
void MonsterBrains::describe_map() {
  const Terrain& terrain = game_.terrain();
  std::vector<game::Value> walls;
  walls.reserve(terrain.walls().size());
  for (const Wall& wall : terrain.walls())
    walls.push_back(game::Value::list({wall.x, wall.y, wall.width, wall.height}));
  world_.set_shared("map.walls", game::Value::list(std::move(walls)));
  world_.set_shared("map.bounds", game::Value::list({0, 0, terrain.width(), terrain.height()}));
}

void MonsterBrains::perceive(std::span<const Happening> happenings) {
  static const game::Key hp("hp"), pos("pos"), target("target"), dist("dist"), visible("visible");
  for (const Happening& happening : happenings) hear(happening);
  for (const Body& monster : game_.monsters()) {
    const Body* foe = game_.nearest_foe(monster);
    world_.set(monster.id, hp, std::ceil(monster.hp));
    world_.set(monster.id, pos, position_value(monster));
    world_.set(monster.id, target, foe ? game::Value(foe->id) : game::Value());
    world_.set(monster.id, dist,
               foe ? game::Value(hundredths(distance_between(monster.at, foe->at))) : game::Value());
    world_.set(monster.id, visible, foe && game_.sees(monster, *foe));
  }
  for (const Body* foe : game_.foes()) {
    world_.set_entity(foe->id, hp, std::ceil(foe->hp));
    world_.set_entity(foe->id, pos, position_value(*foe));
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

void MonsterBrains::obey(const game::Command& command) {
  if (command.agent >= game_.monsters().size()) return;
  const bool named = commands_.size() < kTalliedActions || commands_.contains(command.action);
  ++commands_[std::string(named ? command.action : "other")];
  const Outcome outcome = start(game_.monsters()[command.agent], command);
  if (outcome != Outcome::kStarted && command.id != 0)
    world_.result(command.agent, command.id, outcome == Outcome::kDone);
}

Outcome MonsterBrains::start(Body& monster, const game::Command& command) {
  const double speed = number_argument(command, "speed", kUsualSpeed);
  if (command.action == "wander") return game_.wander(monster, speed, command.id);
  const Body* nearest = command.args["target"].is_null() ? game_.nearest_foe(monster) : nullptr;
  const BodyId target = command.args["target"].as_id(nearest ? nearest->id : UINT64_MAX);
  if (command.action == "move_to") return game_.chase(monster, target, speed, command.id);
  if (command.action == "flee") return game_.flee(monster, target, speed, command.id);
  if (command.action == "attack")
    return game_.attack(monster, target, number_argument(command, "damage", kUsualDamage), command.id);
  // An action that the arena does not know succeeds at once, so that any tree can be tried.
  return Outcome::kDone;
}

}  // namespace brainyard::arena
