#include "tools/arena/monster_brains.hpp"

namespace brainyard::arena {
namespace {

// Ids need all 64 bits, as a real game's do. These can still be read at a glance.
constexpr std::uint64_t kFirstWideId = 10'000'000'000'000'000'000U;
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

MonsterBrains::MonsterBrains(Game& game, Senses senses, std::string_view world_name,
                             const game::Options& options)
    : game_(game),
      senses_(senses),
      first_id_(senses == Senses::kBrains ? kFirstWideId : 0),
      world_(world_name, options) {
  typed_.handle(*this);
  // An action that the arena does not know succeeds at once, so that any tree can be tried.
  world_.on_command([this](const game::Command& command) {
    obey(command.action, command, [](Body&) { return Outcome::kDone; });
  });
  describe_map();
  for (const Body& monster : game_.monsters()) spawn(monster);
}

void MonsterBrains::spawn(const Body& monster) {
  const game::AgentId agent = brains_id(monster.id);
  world_.spawn(agent, senses_ == Senses::kGame ? "monster"
                      : monster.is_boss()      ? "arena/boss"
                                               : "arena/monster");
  if (!monster.is_boss()) return;
  typed_.set_max_hp(agent, full_health_of(monster));
  typed_.set_home(agent, position_of(monster));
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
  send_bodies();
  if (senses_ == Senses::kBrains) return;
  for (const Body& monster : game_.monsters()) send_target_of(monster);
}

void MonsterBrains::send_bodies() {
  const auto look_at = [this](const Body& body) {
    sights_.push_back(
        {brains_id(body.id), std::ceil(body.hp), {hundredths(body.at.x), hundredths(body.at.y)}});
  };
  const auto columns = [this]() -> std::vector<game::bulk::Column> {
    return {{"hp", {sights_, &Sight::hp}},
            game::bulk::Column::points<double, 2>("pos", game::bulk::Array(sights_, &Sight::pos))};
  };
  sights_.clear();
  for (const Body& monster : game_.monsters()) look_at(monster);
  world_.set_many({sights_, &Sight::id}, columns());
  sights_.clear();
  for (const Body* foe : game_.foes()) look_at(*foe);
  world_.set_entities({sights_, &Sight::id}, columns());
}

void MonsterBrains::send_target_of(const Body& monster) {
  const game::AgentId agent = brains_id(monster.id);
  const Body* foe = game_.nearest_foe(monster);
  if (foe) {
    typed_.set_target(agent, brains_id(foe->id));
    typed_.set_dist(agent, hundredths(distance_between(monster.at, foe->at)));
  } else {
    typed_.clear_target(agent);
    typed_.clear_dist(agent);
  }
  typed_.set_visible(agent, foe && game_.sees(monster, *foe));
}

void MonsterBrains::hear(const Happening& happening) {
  const std::uint64_t id = brains_id(happening.body);
  if (happening.type == Happening::Type::kLeft) world_.forget(id);
  if (happening.kind != Kind::kMonster) return;
  if (happening.type == Happening::Type::kOrderEnded)
    world_.result(id, happening.order, happening.outcome == Outcome::kDone);
  if (happening.type == Happening::Type::kHit && senses_ == Senses::kBrains)
    typed_.emit_damaged(id, {brains_id(happening.attacker), hundredths(happening.damage)});
  if (happening.type == Happening::Type::kRespawned) {
    world_.despawn(id);
    spawn(game_.monsters()[happening.body]);
  }
}

Body* MonsterBrains::monster_of(game::AgentId agent) const {
  return agent - first_id_ < game_.monsters().size() ? &game_.monsters()[agent - first_id_] : nullptr;
}

template <class AnyCommand, class Start>
void MonsterBrains::obey(std::string_view action, const AnyCommand& command, Start start) {
  Body* monster = monster_of(command.agent);
  if (!monster) return;
  const bool named = commands_.size() < kTalliedActions || commands_.contains(action);
  ++commands_[std::string(named ? action : "other")];
  // Trees written for Senses::kGame expect these to be only counted.
  const bool is_new = action == "chase" || action == "cast" || action == "restore";
  const Outcome outcome = is_new && senses_ == Senses::kGame ? Outcome::kDone : start(*monster);
  if (outcome != Outcome::kStarted && command.id != 0)
    world_.result(command.agent, command.id, outcome == Outcome::kDone);
}

BodyId MonsterBrains::target_of(const Body& monster, std::optional<game::EntityId> given) const {
  if (given) return *given - first_id_;
  const Body* nearest = game_.nearest_foe(monster);
  return nearest ? nearest->id : UINT64_MAX;
}

void MonsterBrains::on_wander(const brains::WanderCommand& command) {
  obey("wander", command,
       [&](Body& monster) { return game_.wander(monster, bounded(command.speed, kUsualSpeed), command.id); });
}

void MonsterBrains::on_move_to(const brains::MoveToCommand& command) {
  obey("move_to", command, [&](Body& monster) {
    const double speed = bounded(command.speed, kUsualSpeed);
    if (command.place && senses_ == Senses::kBrains)
      return game_.walk_to(monster, {command.place->x, command.place->y}, speed, command.id);
    return game_.chase(monster, target_of(monster, command.target), speed, command.id);
  });
}

void MonsterBrains::on_chase(const brains::ChaseCommand& command) {
  obey("chase", command, [&](Body& monster) {
    return game_.chase(monster, target_of(monster, command.target), bounded(command.speed, kUsualSpeed),
                       command.id);
  });
}

void MonsterBrains::on_cast(const brains::CastCommand& command) {
  obey("cast", command, [&](const Body& monster) {
    if (command.spell == "boulder") return game_.throw_boulder(monster, target_of(monster, command.target));
    return command.spell == "slam" ? game_.slam(monster) : Outcome::kDone;
  });
}

void MonsterBrains::on_restore(const brains::RestoreCommand& command) {
  obey("restore", command, Game::restore);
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
  Body* monster = monster_of(agent);
  if (!monster || monster->order != id) return;
  monster->order = 0;
  game_.stop(*monster);
}

}  // namespace brainyard::arena
