#include "core/debug/world_map.hpp"

#include "core/debug/flow.hpp"
#include "core/debug/readings.hpp"
#include "core/debug/spots.hpp"
#include "core/engine/world_state.hpp"

namespace brainyard::debug {
namespace {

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
    const std::optional<Spot> spot = spot_of_agent(agent);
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
      if (const auto spot = spot_of_entity(world, id)) add_dot(map_.entities, id, *spot);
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
