#include "core/debug/world_map.hpp"

#include <cmath>

#include "core/debug/flow.hpp"
#include "core/debug/readings.hpp"
#include "core/engine/world_state.hpp"

namespace brainyard::debug {
namespace {

struct Spot {
  double x, y;
};

std::optional<Spot> spot_of(const Value& x, const Value& y, const Value& z) {
  const Spot spot{x.as_number(), (y.is_null() ? z : y).as_number()};
  return std::isfinite(spot.x) && std::isfinite(spot.y) ? std::optional(spot) : std::nullopt;
}

template <class Read>
std::optional<Spot> find_spot(Read read) {
  if (const auto spot = spot_of(read("x"), read("y"), read("z"))) return spot;
  for (const char* key : {"pos", "position"}) {
    const Value& place = read(key);
    const std::span<const Value> list = place.as_list();
    const auto spot = list.size() >= 2 ? spot_of(list[0], list[1], {})
                                       : spot_of(place.field("x"), place.field("y"), place.field("z"));
    if (spot) return spot;
  }
  return std::nullopt;
}

void add_dot(Dots& dots, std::uint64_t id, Spot spot) {
  dots.ids.push_back(id);
  dots.x.push_back(Value::number(spot.x));
  dots.y.push_back(Value::number(spot.y));
}

class MapMaker {
 public:
  MapMaker(std::size_t limit, std::string_view shown) : limit_(limit), shown_(shown) {}

  WorldMap draw(const WorldState& world) {
    map_.bounds = world.shared.get("map.bounds");
    map_.walls = world.shared.get("map.walls");
    for (const auto& [tree, tree_agents] : world.trees)
      draw_tree_agents(world, tree_agents, TreePlan(world.library, *world.library->find(tree)));
    draw_entities(world);
    return std::move(map_);
  }

 private:
  // By row, so that the work is in proportion to the sample, and an agent stays in it while it keeps its row.
  void draw_tree_agents(const WorldState& world, const TreeAgents& tree_agents, const TreePlan& plan) {
    const std::size_t stride = (world.index.size() + limit_ - 1) / limit_;
    std::size_t row = 0;
    for (const auto& chunk : tree_agents.chunks) {
      ChunkRun& run = bystander_.beside(world, *chunk);
      for (; row < kChunkRows && map_.agents.ids.size() < limit_; row += stride) {
        if (chunk->occupied.has(static_cast<Row>(row)))
          draw_agent(Agent(run, plan.program().root(), static_cast<Row>(row)), plan);
      }
      if (map_.agents.ids.size() == limit_) return;
      row -= kChunkRows;
    }
  }

  void draw_agent(const Agent& agent, const TreePlan& plan) {
    const WorldFacts& world = agent.run().world;
    // A shared variable of such a name is nobody's position.
    const auto spot = find_spot([&](std::string_view key) -> const Value& {
      const Value& value = agent.get(key);
      const Value& shared = world.shared.get(key);
      const Slot slot = shared.is_null() ? kNoSlot : world.find_slot(key);
      if (slot != kNoSlot) return agent.run().chunk.vars[slot][agent.row()];
      return &value == &shared ? Value::null() : value;
    });
    if (!spot) return;
    add_dot(map_.agents, agent.id(), *spot);
    map_.tree.push_back(Value::integer(map_.trees.intern(plan.program().name)));
    const Node* doing = nullptr;
    for_each_running(agent.run().chunk, agent.row(), agent.node(), [&](const Node& node, bool deepest) {
      if (deepest && !doing) doing = &node;
    });
    map_.doing.push_back(
        Value::integer(doing ? std::int64_t{map_.activities.intern(plan.label(*doing))} : -1));
    if (!shown_.empty()) map_.shown.push_back(agent.get(shown_));
  }

  void draw_entities(const WorldState& world) {
    const std::size_t stride = (world.entities.size() + limit_ - 1) / limit_;
    for (std::size_t place = 0; place < world.entities.size(); place += stride) {
      const EntityId id = world.entities.id_at(static_cast<Entities::Place>(place));
      const auto read = [&](std::string_view key) -> const Value& { return world.entity(id, key); };
      if (const auto spot = find_spot(read)) add_dot(map_.entities, id, *spot);
    }
  }

  const std::size_t limit_;
  const std::string_view shown_;
  Bystander bystander_;
  WorldMap map_;
};

}  // namespace

WorldMap draw_map(const World& world, std::size_t limit, std::string_view shown) {
  return MapMaker(limit, shown).draw(world.state());
}

void count_agents(const World& world, std::map<std::string, std::uint64_t>& by_tree) {
  world.state().for_each_chunk([&](const Chunk& chunk) { by_tree[chunk.program().name] += chunk.size(); });
}

}  // namespace brainyard::debug
