#include "tests/sim/reference/space.hpp"

#include "core/value/point.hpp"
#include "tests/sim/reference/world.hpp"

namespace brainyard::reference {
namespace {

const Value& fact_among(const std::map<std::uint64_t, Variables>& things, std::uint64_t id,
                        std::string_view key) {
  const auto thing = things.find(id);
  return thing == things.end() || !thing->second.contains(key) ? Value::null()
                                                               : thing->second.find(key)->second;
}

}  // namespace

void Space::look_at_agents(const World& world) {
  agents.clear();
  if (!has_agents()) return;
  for (const auto& [id, agent] : world.agents) {
    for (const auto& [key, value] : agent.variables) {
      bool is_listed = key == position_key();
      for (const Value& listed : declared.field("agents").as_list()) is_listed |= listed.as_string() == key;
      if (is_listed) agents[id][key] = value;
    }
  }
}

const Value& thing_fact(const World& world, std::uint64_t id, std::string_view key) {
  const Value& of_entity = fact_among(world.entities, id, key);
  return of_entity.is_null() ? fact_among(world.space.agents, id, key) : of_entity;
}

const Value& own_position(const Agent& agent, const Value& variable) {
  const Value& of_entity = fact_among(agent.world.entities, agent.id, agent.world.space.position_key());
  return agent.world.space.has_agents() && !of_entity.is_null() ? of_entity : variable;
}

std::optional<double> distance_between(const Value& a, const Value& b) {
  const std::optional<Position3> from = finite_point(a), to = finite_point(b);
  return from && to ? std::optional(distance_apart(*from, *to)) : std::nullopt;
}

void add_things_near(const Agent& agent, const Value& centre, double radius, std::vector<NearThing>& found) {
  const World& world = agent.world;
  std::set<std::uint64_t> ids;
  for (const auto& entity : world.entities) ids.insert(entity.first);
  for (const auto& other : world.space.agents) ids.insert(other.first);
  if (world.space.has_agents()) ids.erase(agent.id);
  for (const std::uint64_t id : ids) {
    const std::optional<double> distance =
        distance_between(centre, thing_fact(world, id, world.space.position_key()));
    if (distance && *distance <= radius) found.push_back({id, *distance});
  }
}

Value group_members(const Agent& agent) {
  std::vector<Value> ids;
  for (const auto& [id, other] : agent.world.agents) {
    if (id == agent.id || (!agent.group.empty() && other.group == agent.group))
      ids.push_back(Value::unsigned_integer(id));
  }
  return Value::list(std::move(ids));
}

}  // namespace brainyard::reference
