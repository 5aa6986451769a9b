#include "core/engine/search.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/engine/space.hpp"

namespace brainyard {
namespace {

// The things between two distances from a centre. A filter may search too, so each search takes the thread's
// memory for these while it runs.
class Ring {
 public:
  Ring(const Agent& agent, const Position3& centre)
      : space_(*agent.run().world.space),
        centre_(centre),
        self_(agent.id()),
        spare_(agent.run().workspace.near_things),
        room_(std::move(spare_)) {}
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() {
    constexpr std::size_t kMostKept = 1 << 16;
    if (room_.size() <= kMostKept) spare_ = std::move(room_);
  }

  std::span<NearThing> things() { return {room_.data(), count_}; }

  // Finds those farther than `beyond` and at most `radius` away. False, with only some of them, if the
  // whole circle holds more than `most`.
  bool find(double beyond, double radius, std::size_t most = SIZE_MAX) {
    // First by squares, with a margin for rounding and no branch: about half of those looked at are too far.
    const double limit = PackedGrid::squared_reach(radius);
    const Position3 centre = centre_;
    std::size_t count = 0;
    const bool whole = space_.things().for_each_run_near(centre, radius, [&](std::span<const Thing> run) {
      if (room_.size() < count + run.size()) room_.resize(2 * (count + run.size()));
      NearThing* out = room_.data() + count;
      for (const Thing& thing : run) {
        const double squared = squared_distance(centre, thing.point);
        *out = {thing.id, squared, thing.place};
        out += squared <= limit;
      }
      count = out - room_.data();
      return count <= most;
    });
    const bool finds_itself = !space_.has_agents();
    NearThing* out = room_.data();
    for (NearThing thing : std::span(room_).first(count)) {
      thing.distance = std::sqrt(thing.distance);
      *out = thing;
      out += unsigned{thing.distance <= radius} & unsigned{thing.distance > beyond} &
             (unsigned{thing.id != self_} | unsigned{finds_itself});
    }
    count_ = out - room_.data();
    return whole;
  }

  // As find(), but where that would take in a crowd, it stops short of it. Gives the radius that it used.
  double find_few(double beyond, double radius, std::size_t most) {
    while (!find(beyond, radius, most)) {
      const std::span<NearThing> some = things();
      const auto middle = some.begin() + std::ssize(some) / 2;
      std::nth_element(some.begin(), middle, some.end());
      const double crowd = some.empty() ? radius : middle->distance, short_of_it = crowd * (1 - 1e-6);
      const bool can_stop_short = !some.empty() && short_of_it > beyond && short_of_it < radius;
      radius = can_stop_short ? short_of_it : crowd;
      if (!can_stop_short) most = SIZE_MAX;
    }
    return radius;
  }

 private:
  const Space& space_;
  Position3 centre_;
  AgentId self_;
  std::vector<NearThing>& spare_;
  std::vector<NearThing> room_;
  std::size_t count_ = 0;
};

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
void bring_nearest_forward(std::span<NearThing> things, std::size_t next) {
  constexpr std::size_t kPickedSingly = 6;
  if (next == kPickedSingly) std::sort(things.begin() + kPickedSingly, things.end());
  if (next >= kPickedSingly) return;
  // Distances are never negative, so their bits are in the same order, and compare with no branch.
  const auto rank = [](const NearThing& thing) {
    return static_cast<unsigned __int128>(std::bit_cast<std::uint64_t>(thing.distance)) << 64 | thing.id;
  };
  std::size_t nearest = next;
  auto lowest = rank(things[next]);
  for (std::size_t at = next + 1; at < things.size(); ++at) {
    const bool nearer = rank(things[at]) < lowest;
    nearest = nearer ? at : nearest;
    lowest = nearer ? rank(things[at]) : lowest;
  }
  std::swap(things[next], things[nearest]);
}

// The charge comes at a search's end, so a very long one must stop by itself.
bool is_past_any_budget(std::size_t things, const Limits& limits) {
  return things % 1024 == 0 && price::kThing * things > kFreeWork + agent_work_limit(limits);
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
  Ring ring(agent, centre);
  ring.find(-1, radius);
  note_search(agent, centre, radius);
  if (!agent.run().charge(agent.row(), price::kSearch + price::kThing * ring.things().size())) return false;
  found.insert(found.end(), ring.things().begin(), ring.things().end());
  return true;
}

bool find_nearest_thing(const Agent& agent, const Position3& centre, double radius, NearFilter& filter,
                        std::optional<NearThing>& nearest) {
  ChunkRun& run = agent.run();
  if (!agent.may_work()) return false;
  if (!run.world.space || !(radius >= 0)) return true;
  constexpr std::size_t kFewThings = 128;
  const double first_reach = run.world.space->things().cell_size();
  Ring ring(agent, centre);
  std::size_t looked_at = 0;
  bool stopped = false;
  for (double searched = -1, growth = 2; !stopped && searched < radius;) {
    const double reach = std::max(searched * growth, first_reach);
    const double wanted = 1.5 * reach < radius ? reach : radius;
    if (searched > 0) growth *= growth;
    searched = ring.find_few(searched, wanted, kFewThings + 4 * looked_at);
    if (searched < wanted) growth = 2;
    const std::span<NearThing> things = ring.things();
    for (std::size_t next = 0; !stopped && next < things.size(); ++next) {
      bring_nearest_forward(things, next);
      stopped = is_past_any_budget(++looked_at, run.limits);
      if (stopped || !filter.passes(things[next])) continue;
      stopped = true;
      nearest = things[next];
      for (const NearThing& other : things.subspan(next + 1))
        looked_at += other.distance == nearest->distance;
    }
  }
  note_search(agent, centre, nearest ? nearest->distance : radius);
  return run.charge(agent.row(), price::kSearch + price::kThing * looked_at);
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
