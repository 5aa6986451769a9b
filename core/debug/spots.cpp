#include "core/debug/spots.hpp"

#include <cmath>

#include "core/debug/evaluation.hpp"
#include "core/game/game_file.hpp"

namespace brainyard::debug {
namespace {

std::optional<Spot> spot_of(const Value& x, const Value& y, const Value& z) {
  const Spot spot{x.as_number(), (y.is_null() ? z : y).as_number()};
  return std::isfinite(spot.x) && std::isfinite(spot.y) ? std::optional(spot) : std::nullopt;
}

template <class ValueOf>
std::optional<Spot> find_spot(const WorldFacts& world, ValueOf value_of) {
  const GameFile* game = world.library->game.get();
  if (game && game->space) {
    if (const auto spot = spot_of_point(value_of(game->space->position_key))) return spot;
  }
  if (const auto spot = spot_of(value_of("x"), value_of("y"), value_of("z"))) return spot;
  if (const auto spot = spot_of_point(value_of("pos"))) return spot;
  return spot_of_point(value_of("position"));
}

}  // namespace

std::optional<Spot> spot_of_point(const Value& point) {
  const std::span<const Value> list = point.as_list();
  return list.size() >= 2 ? spot_of(list[0], list[1], {})
                          : spot_of(point.field("x"), point.field("y"), point.field("z"));
}

std::optional<Spot> spot_of_agent(const Agent& agent) {
  const WorldFacts& world = agent.run().world;
  return find_spot(world, [&](std::string_view key) {
    const Value& value = agent.get(key);
    // A shared variable of such a name is nobody's position.
    const bool is_shared =
        !world.shared.get(key).is_null() && read_of_variable(agent, key, value).from == ReadFrom::kShared;
    return is_shared ? Value() : value;
  });
}

std::optional<Spot> spot_of_entity(const WorldFacts& world, EntityId id) {
  return find_spot(world, [&](std::string_view key) -> Value { return world.entity(id, key); });
}

}  // namespace brainyard::debug
