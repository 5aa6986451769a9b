// Seeded worlds of moving things, whose agents report each change in what is near them. A plain search of
// every thing says what they should report, so a wrong answer and a missed waking both show.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <set>
#include <thread>

#include "core/engine/snapshot.hpp"
#include "core/value/point.hpp"
#include "core/value/text.hpp"
#include "tests/support/game.hpp"

namespace brainyard::test {
namespace {

// Deals the jobs out to its threads in turn.
class Threads final : public Team {
 public:
  explicit Threads(std::size_t count) {
    while (workspaces_.size() < count) workspaces_.emplace_back(workspaces_.size());
  }

  void share(std::size_t count, const std::function<void(std::size_t, Workspace&)>& job) override {
    std::vector<std::jthread> threads;
    threads.reserve(workspaces_.size());
    for (std::size_t first = 0; first < workspaces_.size(); ++first) {
      threads.emplace_back([&, first] {
        for (std::size_t at = first; at < count; at += workspaces_.size()) job(at, workspaces_[first]);
      });
    }
    most_jobs = std::max(most_jobs, count);
  }

  std::size_t most_jobs = 0;

 private:
  std::deque<Workspace> workspaces_;
};

std::shared_ptr<const Library> reporters(bool agents_are_things, int padding_nodes = 0) {
  // A tick is cut into jobs by the size of its trees.
  std::string padding;
  for (int node = 0; node < padding_nodes; ++node) padding += ", Runner";
  const std::string tree = tree_file(
      "Sequence[Command{action: 'see', bind: {ids: 'near(reach, it.hp > 0)'}, await: true, "
      "restartOnChange: true}" +
      padding + "]");
  const std::string agents = agents_are_things ? R"(, "agents": ["hp"])" : "";
  return library_of({{"a.json", tree},
                     {"b.json", tree},
                     {"c.json", tree},
                     {"d.json", tree},
                     {"g.game.json", R"({"space": {"position": "pos")" + agents + "}}"}},
                    {.workers = 4});
}

class MovingWorld {
 public:
  MovingWorld(std::uint32_t seed, bool agents_are_things, std::shared_ptr<const Library> library)
      : dice_(seed),
        agents_are_things_(agents_are_things),
        scale_(seed % 3 == 0 ? 0.01 : 1),
        up_(seed % 2 ? 1 : 2),
        library_(std::move(library)),
        world_(std::in_place, library_, 1) {}

  void tick(int changes, Team* team = nullptr) {
    input_ = {.time = world_->time() + 1};
    std::map<std::uint64_t, bool> chosen;  // Whether it is the agent of that id, or the entity.
    for (int change = 0; change < changes; ++change) chosen[dice_() % kIds] = dice_() % 2 == 0;
    for (const auto& [id, is_agent] : chosen) is_agent ? change_agent(id) : change_entity(id);
    world_->tick(input_, output_, workspace_, team);
    ASSERT_TRUE(output_.report.errors.empty());
    for (const CommandBatch& batch : output_.batches) {
      for (const Command& command : batch.commands) {
        if (command.action != kCancel)
          reported_[command.agent] = to_json(batch.arguments_of(command)[0].value);
      }
    }
    for (const auto& [id, agent] : agents_)
      ASSERT_EQ(reported_[id], expected_for(id, agent)) << "agent " << id;
    slept += agents_.size() - output_.report.agents_run;
  }

  std::string snapshot() const { return save_world(*world_); }
  void restore() { world_ = std::move(*restore_world(save_world(*world_), library_).world); }

  std::size_t slept = 0;

 private:
  static constexpr std::uint64_t kIds = 150;
  struct Body {
    Value pos;
    int hp = 0;
    double reach = 0;
  };

  double whole_up_to(unsigned most) { return static_cast<double>(dice_() % most) * scale_; }

  // On a lattice, so that ties and things exactly at the radius are common.
  Body random_body() {
    std::vector<Value> parts(3);
    for (int axis = 0; axis < 3; ++axis)
      parts[axis] = Value::number(axis == up_ ? whole_up_to(2) : whole_up_to(60) - 30 * scale_);
    if (dice_() % 40 == 0) parts[0] = Value::number(1e18);
    return {dice_() % 10 == 0 ? Value() : Value::list(std::move(parts)), static_cast<int>(dice_() % 4),
            dice_() % 30 == 0 ? 1e300 : whole_up_to(12)};
  }

  ColumnBlock block_of(std::uint64_t id, const Body& body) {
    return {{id},
            {{input_.names.intern("pos"), {body.pos}},
             {input_.names.intern("hp"), {Value::integer(body.hp)}},
             {input_.names.intern("reach"), {Value::number(body.reach)}}}};
  }

  // Up to one place along the lattice, or none.
  Value a_step_from(const Value& pos) {
    if (pos.is_null()) return pos;
    std::vector<Value> parts(pos.as_list().begin(), pos.as_list().end());
    parts[0] = Value::number(parts[0].to_double() + whole_up_to(3) - scale_);
    return Value::list(std::move(parts));
  }

  // It jumps anywhere, or takes a step. False if it is to go.
  bool change_body(std::map<std::uint64_t, Body>& bodies, std::uint64_t id) {
    if (bodies.contains(id) && dice_() % 5 == 0) return bodies.erase(id) == 0;
    Body body = random_body();
    if (bodies.contains(id) && dice_() % 3 != 0) body.pos = a_step_from(bodies[id].pos);
    bodies[id] = body;
    return true;
  }

  void change_agent(std::uint64_t id) {
    if (!agents_.contains(id))
      input_.spawn.push_back({id, input_.names.intern(std::string(1, "abcd"[id % 4]))});
    change_body(agents_, id) ? input_.columns.push_back(block_of(id, agents_[id]))
                             : input_.despawn.push_back(id);
  }

  void change_entity(std::uint64_t id) {
    change_body(entities_, id) ? input_.entities.push_back(block_of(id, entities_[id]))
                               : input_.forget.push_back(id);
  }

  std::string expected_for(std::uint64_t self, const Body& agent) const {
    std::map<std::uint64_t, Body> things = agents_are_things_ ? agents_ : std::map<std::uint64_t, Body>();
    for (const auto& [id, entity] : entities_) {
      things[id].hp = entity.hp;
      if (!entity.pos.is_null()) things[id].pos = entity.pos;
    }
    const std::optional<Position3> centre = finite_point(agents_are_things_ ? things[self].pos : agent.pos);
    std::vector<std::pair<double, std::uint64_t>> found;
    for (const auto& [id, thing] : things) {
      const std::optional<Position3> point = finite_point(thing.pos);
      if (!centre || !point || thing.hp == 0 || (agents_are_things_ && id == self)) continue;
      if (distance_apart(*centre, *point) <= agent.reach)
        found.emplace_back(distance_apart(*centre, *point), id);
    }
    std::sort(found.begin(), found.end());
    std::vector<Value> ids;
    ids.reserve(found.size());
    for (const auto& each : found) ids.push_back(Value::unsigned_integer(each.second));
    return to_json(Value::list(std::move(ids)));
  }

  std::mt19937 dice_;
  bool agents_are_things_;
  double scale_;
  int up_;
  std::shared_ptr<const Library> library_;
  std::optional<World> world_;
  Workspace workspace_;
  TickInput input_;
  TickOutput output_;
  std::map<std::uint64_t, Body> agents_, entities_;
  std::map<std::uint64_t, std::string> reported_;
};

TEST(SpaceAgainstBruteForce, AgentsReportEveryChangeNearThemAcrossRestores) {
  for (std::uint32_t seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    MovingWorld world(seed, seed > 3, reporters(seed > 3));
    for (int tick = 0; tick < 25; ++tick) {
      ASSERT_NO_FATAL_FAILURE(world.tick(tick == 0 ? 120 : 6));
      if (tick % 10 == 9) world.restore();
    }
    EXPECT_GT(world.slept, 200);
  }
}

TEST(SpaceAgainstBruteForce, TheSameHoldsOnOneTwoAndFourThreadsAndLeavesTheSameWorld) {
  const std::shared_ptr<const Library> library = reporters(true, 6000);
  std::set<std::string> snapshots;
  for (const std::size_t count : {1, 2, 4}) {
    Threads team(count);
    MovingWorld world(7, true, library);
    for (int tick = 0; tick < 6; ++tick) ASSERT_NO_FATAL_FAILURE(world.tick(tick == 0 ? 400 : 15, &team));
    EXPECT_GE(team.most_jobs, 3);
    snapshots.insert(world.snapshot());
  }
  EXPECT_EQ(snapshots.size(), 1);
}

}  // namespace
}  // namespace brainyard::test
