#include "core/engine/search.hpp"

#include <algorithm>

#include "core/engine/space.hpp"

namespace brainyard {
namespace {

// Adds the things that are farther than `beyond`, and at most `radius` away.
void add_things_within(const Agent& agent, const Position3& centre, double beyond, double radius,
                       std::vector<NearThing>& found) {
  const Space& space = *agent.run().world.space;
  // First by squares, with a margin for rounding and no branch: about half of those looked at are too far.
  const double most = radius * radius * (1 + 1e-9) + 1e-300;
  std::vector<NearThing>& close = agent.run().workspace.close_things;
  std::size_t count = 0;
  space.things().for_each_cell_near(centre, radius, [&](std::span<const PointGrid::Entry> things) {
    if (close.size() < count + things.size()) close.resize(2 * (count + things.size()));
    NearThing* out = close.data() + count;
    for (const PointGrid::Entry& thing : things) {
      const double squared = squared_distance(centre, thing.point);
      *out = {thing.id, squared};
      out += squared <= most;
    }
    count = out - close.data();
  });
  const std::optional<AgentId> self = space.has_agents() ? std::optional(agent.id()) : std::nullopt;
  for (const NearThing& thing : std::span(close).first(count)) {
    const double distance = std::sqrt(thing.distance);
    if (distance <= radius && distance > beyond && thing.id != self) found.push_back({thing.id, distance});
  }
}

// Only a change within the radius could give the search another answer.
void note_search(const Agent& agent, const Position3& centre, double radius) {
  // Enough for the grid to learn what radii are usual.
  constexpr std::size_t kSampledSearches = 32;
  ChunkRun& run = agent.run();
  if (run.mail.radii.size() < kSampledSearches) run.mail.radii.push_back(radius);
  if (run.program.watches_space) run.mail.searches.push_back({agent.id(), centre, radius, agent.row()});
}

// Puts the nearest of the things from `next` on there. The first few mostly give the answer, and spare a
// sort.
void bring_nearest_forward(std::vector<NearThing>& things, std::size_t first, std::size_t next) {
  constexpr std::size_t kPickedSingly = 4;
  const auto rest = things.begin() + static_cast<std::ptrdiff_t>(next);
  if (next < first + kPickedSingly) std::iter_swap(rest, std::min_element(rest, things.end()));
  if (next == first + kPickedSingly) std::sort(rest, things.end());
}

}  // namespace

std::optional<Position3> position_of(const Agent& agent, const Value& own) {
  const WorldFacts& world = agent.run().world;
  if (!world.space || !world.space->has_agents()) return finite_point(own);
  const Value& as_entity = world.space->position_of_entity(world, agent.id());
  return finite_point(as_entity.is_null() ? own : as_entity);
}

bool find_things(const Agent& agent, const Position3& centre, double radius, std::vector<NearThing>& found) {
  if (!agent.may_work()) return false;
  if (!agent.run().world.space || !(radius >= 0)) return true;
  const std::size_t before = found.size();
  add_things_within(agent, centre, -1, radius, found);
  note_search(agent, centre, radius);
  return agent.run().charge(agent.row(), price::kSearch + price::kThing * (found.size() - before));
}

bool find_nearest_thing(const Agent& agent, const Position3& centre, double radius, NearFilter& filter,
                        std::optional<NearThing>& nearest) {
  ChunkRun& run = agent.run();
  if (!agent.may_work()) return false;
  if (!run.world.space || !(radius >= 0)) return true;
  // A filter may search too, and then uses the room after this search's.
  std::vector<NearThing>& things = run.workspace.near_things;
  const std::size_t first = things.size();
  bool may_work = run.charge(agent.row(), price::kSearch);
  double searched = -1, reach = run.world.space->things().layout().cell_size;
  for (double growth = 2; may_work && !nearest && searched < radius; reach *= growth, growth *= 2) {
    reach = 1.5 * reach < radius ? reach : radius;
    add_things_within(agent, centre, std::exchange(searched, reach), reach, things);
    std::size_t next = first;
    for (; may_work && !nearest && next < things.size(); ++next) {
      bring_nearest_forward(things, first, next);
      const NearThing thing = things[next];
      may_work = run.charge(agent.row(), price::kThing);
      if (may_work && filter.passes(thing)) nearest = thing;
    }
    const auto ties =
        std::count_if(things.begin() + static_cast<std::ptrdiff_t>(next), things.end(),
                      [&](const NearThing& thing) { return nearest && thing.distance == nearest->distance; });
    if (ties != 0) may_work = run.charge(agent.row(), price::kThing * ties);
    things.resize(first);
  }
  note_search(agent, centre, nearest ? nearest->distance : radius);
  return may_work;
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
