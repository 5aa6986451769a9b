#include "core/engine/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/engine/carried_tests.hpp"
#include "core/engine/space.hpp"
#include "core/expr/row_bits.hpp"

namespace brainyard {
namespace {

// About half of the things that a search looks at are too far, so they are judged a block at a time, as in
// row_bits.hpp.
class MeasuredBlock {
 public:
  std::size_t room() const { return kBlockRows - count_; }

  void add(std::span<const Thing> things, const Position3 centre, double limit) {
    std::size_t count = count_;
    RowBits close = close_;
    for (const Thing& thing : things) {
      const double squared = squared_distance(centre, thing.point);
      things_[count] = &thing;
      squares_[count] = squared;
      close |= RowBits{squared <= limit} << count++;
    }
    count_ = count;
    close_ = close;
  }

  // Empties it. Gives the end of those that it wrote, for which there must be a block's room.
  NearThing* take(double beyond, double radius, std::optional<AgentId> left_out, NearThing* out) {
    for (RowBits close = std::exchange(close_, 0); close; close &= close - 1) {
      const Thing& thing = *things_[std::countr_zero(close)];
      const double distance = std::sqrt(squares_[std::countr_zero(close)]);
      if (distance <= radius && distance > beyond && thing.id != left_out)
        *out++ = {thing.id, distance, thing.facts.data()};
    }
    count_ = 0;
    return out;
  }

 private:
  std::array<const Thing*, kBlockRows> things_;
  std::array<double, kBlockRows> squares_;
  std::size_t count_ = 0;
  RowBits close_ = 0;
};

// The things between two distances from a centre. A filter may search too, so each search takes the thread's
// memory for these while it runs.
class Ring {
 public:
  Ring(const Agent& agent, const Position3& centre)
      : space_(*agent.run().world.space),
        centre_(centre),
        left_out_(space_.has_agents() ? std::optional(agent.id()) : std::nullopt),
        spare_(agent.run().workspace.near_things),
        room_(std::move(spare_)) {}
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() {
    constexpr std::size_t kMostKept = 1 << 16;
    if (room_.capacity() <= kMostKept) spare_ = std::move(room_);
  }

  std::span<NearThing> things() { return {room_.data(), count_}; }

  // Finds those farther than `beyond` and at most `radius` away. False, with only some of them, if there are
  // more than `most`.
  bool find(double beyond, double radius, std::size_t most = SIZE_MAX) {
    const double limit = PackedGrid::squared_reach(radius);
    MeasuredBlock block;
    const auto take_block = [&] {
      if (room_.size() < count_ + kBlockRows) room_.resize(2 * count_ + kBlockRows);
      count_ = block.take(beyond, radius, left_out_, room_.data() + count_) - room_.data();
      return count_ <= most;
    };
    const auto measure = [&](std::span<const Thing> run) {
      while (run.size() > block.room()) {
        const std::size_t some = block.room();
        block.add(run.first(some), centre_, limit);
        run = run.subspan(some);
        if (!take_block()) return false;
      }
      block.add(run, centre_, limit);
      return true;
    };
    count_ = 0;
    return space_.things().for_each_run_near(centre_, radius, measure) && take_block();
  }

  // As find(), but where that would take in a crowd, it stops short of it. Gives the radius that it used.
  double find_few(double beyond, double radius, std::size_t most) {
    while (!find(beyond, radius, most)) {
      const std::span<NearThing> some = things();
      const auto middle = some.begin() + std::ssize(some) / 2;
      std::nth_element(some.begin(), middle, some.end());
      const double crowd = middle->distance, short_of_it = crowd * (1 - 1e-6);
      const bool can_stop_short = short_of_it > beyond && short_of_it < radius;
      radius = can_stop_short ? short_of_it : crowd;
      if (!can_stop_short) most = SIZE_MAX;
    }
    return radius;
  }

 private:
  const Space& space_;
  Position3 centre_;
  std::optional<AgentId> left_out_;
  std::vector<NearThing>& spare_;
  std::vector<NearThing> room_;
  std::size_t count_ = 0;
};

// A queue's agents mostly come in the order of their rows, and search around themselves. So while one
// searches, the memory that later ones will need is on its way.
void prefetch_for_later_agents(const Agent& agent) {
  constexpr std::size_t kFewestThings = 4096, kRowsAhead = 2;
  const Space& space = *agent.run().world.space;
  const PackedGrid& grid = space.things().fuller_grid();
  const Chunk& chunk = agent.run().chunk;
  const std::size_t soon = agent.row() + kRowsAhead, later = soon + kRowsAhead;
  if (grid.things().size() < kFewestThings || later >= chunk.capacity() || space.position_slot() == kNoSlot)
    return;
  const Value* const positions = chunk.vars[space.position_slot()];
  const auto is_due = [&](std::size_t row) { return chunk.awake.has(static_cast<Row>(row)); };
  if (const auto point = is_due(later) ? position_in(positions[later]) : std::nullopt)
    grid.prefetch_cells(*point);
  if (const auto point = is_due(soon) ? position_in(positions[soon]) : std::nullopt)
    grid.prefetch_things(*point);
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
void bring_nearest_forward(std::span<NearThing> things, std::size_t next) {
  constexpr std::size_t kPickedSingly = 6;
  if (next == kPickedSingly) std::sort(things.begin() + kPickedSingly, things.end());
  if (next >= kPickedSingly) return;
  const auto rest = things.begin() + static_cast<std::ptrdiff_t>(next);
  std::iter_swap(rest, std::min_element(rest, things.end()));
}

// Looks through a ring's things in order until one passes, and counts those that are no farther away than
// that.
class NearestFinder {
 public:
  NearestFinder(const Agent& agent, NearFilter& filter)
      : limits_(agent.run().limits), filter_(filter), tests_(agent, filter) {}

  // False if the search must go on.
  bool look_through(std::span<NearThing> things) {
    const NearThing* found = nullptr;
    if (looked_at + things.size() >= kThingsBetweenChecks || !tests_.judge(things, found))
      return ask_filter(things);
    const double farthest = found ? found->distance : HUGE_VAL;
    looked_at +=
        std::ranges::count_if(things, [=](const NearThing& thing) { return thing.distance <= farthest; });
    if (found) nearest = *found;
    return found != nullptr;
  }

  std::optional<NearThing> nearest;
  std::size_t looked_at = 0;

 private:
  // The charge comes at a search's end, so a very long one must stop by itself.
  static constexpr std::size_t kThingsBetweenChecks = 1024;

  bool ask_filter(std::span<NearThing> things) {
    for (std::size_t next = 0; next < things.size(); ++next) {
      bring_nearest_forward(things, next);
      if (++looked_at % kThingsBetweenChecks == 0 &&
          price::kThing * looked_at > kFreeWork + agent_work_limit(limits_))
        return true;
      if (!filter_.passes(things[next])) continue;
      nearest = things[next];
      for (const NearThing& other : things.subspan(next + 1))
        looked_at += other.distance == nearest->distance;
      return true;
    }
    return false;
  }

  const Limits& limits_;
  NearFilter& filter_;
  CarriedTests tests_;
};

}  // namespace

std::optional<Position3> position_of(const Agent& agent, const Value& own) {
  const WorldFacts& world = agent.run().world;
  const Value* const as_entity = world.space ? world.space->position_as_entity(world, agent.id()) : nullptr;
  return position_in(as_entity ? *as_entity : own);
}

bool find_things(const Agent& agent, const Position3& centre, double radius, std::vector<NearThing>& found) {
  if (!agent.may_work()) return false;
  if (!agent.run().world.space || !(radius >= 0)) return true;
  prefetch_for_later_agents(agent);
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
  constexpr std::size_t kFewThings = 64;
  const double first_reach = run.world.space->things().fuller_grid().cell_size();
  prefetch_for_later_agents(agent);
  Ring ring(agent, centre);
  NearestFinder finder(agent, filter);
  for (double searched = -1, growth = 2; searched < radius;) {
    const double reach = std::max(searched * growth, first_reach);
    const double wanted = 1.5 * reach < radius ? reach : radius;
    if (searched > 0) growth *= growth;
    searched = ring.find_few(searched, wanted, kFewThings + 4 * finder.looked_at);
    if (searched < wanted) growth = 2;
    if (finder.look_through(ring.things())) break;
  }
  nearest = finder.nearest;
  note_search(agent, centre, nearest ? nearest->distance : radius);
  return run.charge(agent.row(), price::kSearch + price::kThing * finder.looked_at);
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
