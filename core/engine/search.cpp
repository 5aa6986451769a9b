#include "core/engine/search.hpp"

#include "core/engine/space.hpp"

namespace brainyard {

std::optional<Position3> position_of(const Agent& agent, const Value& own) {
  const WorldFacts& world = agent.run().world;
  if (!world.space || !world.space->has_agents()) return finite_point(own);
  const Value& as_entity = world.entities.get(agent.id(), world.space->position_key());
  return finite_point(as_entity.is_null() ? own : as_entity);
}

bool find_things(const Agent& agent, const Position3& centre, double radius, std::vector<NearThing>& found) {
  // Enough for the grid to learn what radii are usual.
  constexpr std::size_t kSampledSearches = 16;
  ChunkRun& run = agent.run();
  const Space* space = run.world.space.get();
  if (!agent.may_work()) return false;
  if (!space || !(radius >= 0)) return true;
  const std::size_t before = found.size();
  const std::optional<AgentId> self = space->has_agents() ? std::optional(agent.id()) : std::nullopt;
  space->things().for_each_within(centre, radius, [&](const PointGrid::Entry& thing, double distance) {
    if (thing.id != self) found.push_back({thing.id, distance});
  });
  if (run.program.watches_space || run.mail.searches.size() < kSampledSearches)
    run.mail.searches.push_back({agent.id(), centre, radius});
  return run.charge(agent.row(), price::kSearch + price::kThing * (found.size() - before));
}

Value members_of(const Agent& agent) {
  const Group* group = agent.group();
  if (!group) return Value::list({Value::unsigned_integer(agent.id())});
  agent.charge(price::kNode * group->members.size());
  std::vector<Value> ids;
  ids.reserve(group->members.size());
  for (const AgentId id : group->members) ids.push_back(Value::unsigned_integer(id));
  return Value::list(std::move(ids));
}

}  // namespace brainyard
