// Where a world's agents and entities are.
#include <algorithm>
#include <cmath>

#include "base/text/json_fields.hpp"
#include "core/value/name_table.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/frame.hpp"
#include "server/console/subject.hpp"

namespace brainyard::console {
namespace {

constexpr std::size_t kUsualDots = 2000;
constexpr std::size_t kMostDots = 20000;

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

struct Dots {
  void add(std::uint64_t id, Spot spot) {
    ids.push_back(id);
    x.push_back(Value::number(spot.x));
    y.push_back(Value::number(spot.y));
  }
  std::vector<Value> ids_json() const {
    std::vector<Value> texts(ids.size());
    std::transform(ids.begin(), ids.end(), texts.begin(), id_json);
    return texts;
  }

  std::vector<std::uint64_t> ids;
  std::vector<Value> x, y;
};

class WorldMap {
 public:
  explicit WorldMap(const HttpRequest& request)
      : limit_(limit_parameter(request, kUsualDots, kMostDots)), shown_(request.parameter("show")) {}

  void draw(const WorldState& world, const std::string& name) {
    name_ = name;
    tick_ = world.tick;
    agent_count_ = world.index.size();
    bounds_ = world.shared.get("map.bounds");
    walls_ = world.shared.get("map.walls");
    for (const auto& [tree, tree_agents] : world.trees)
      draw_tree_agents(world, tree_agents, TreePlan(world.library, *world.library->find(tree)));
    draw_entities(world);
  }

  Value json() const {
    const Value entities =
        json_object({{"id", entities_.ids_json()}, {"x", entities_.x}, {"y", entities_.y}});
    return json_object({{"world", name_},
                        {"tick", tick_},
                        {"agents", agent_count_},
                        {"sampled", agent_count_ > limit_},
                        {"trees", names_json(trees_)},
                        {"activities", names_json(activities_)},
                        {"id", agents_.ids_json()},
                        {"x", agents_.x},
                        {"y", agents_.y},
                        {"tree", tree_column_},
                        {"doing", doing_column_},
                        {"values", shown_.empty() ? Value() : Value::list(shown_column_)},
                        {"entities", entities},
                        {"bounds", bounds_},
                        {"walls", walls_}});
  }

 private:
  static std::vector<std::string> names_json(const NameTable& table) {
    return {table.names().begin(), table.names().end()};
  }

  // By row, so that the work is in proportion to the sample, and an agent stays in it while it keeps its row.
  void draw_tree_agents(const WorldState& world, const TreeAgents& tree_agents, const TreePlan& plan) {
    const std::size_t stride = (agent_count_ + limit_ - 1) / limit_;
    std::size_t row = 0;
    for (const auto& chunk : tree_agents.chunks) {
      ChunkRun& run = bystander_.beside(world, *chunk);
      for (; row < kChunkRows && agents_.ids.size() < limit_; row += stride) {
        if (chunk->occupied.has(static_cast<Row>(row)))
          draw_agent(Agent(run, plan.program().root(), static_cast<Row>(row)), plan);
      }
      if (agents_.ids.size() == limit_) return;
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
    agents_.add(agent.id(), *spot);
    tree_column_.push_back(Value::integer(trees_.intern(plan.program().name)));
    const Node* doing = nullptr;
    for_each_running(agent.run().chunk, agent.row(), agent.node(), [&](const Node& node, bool deepest) {
      if (deepest && !doing) doing = &node;
    });
    doing_column_.push_back(
        Value::integer(doing ? std::int64_t{activities_.intern(plan.label(*doing))} : -1));
    if (!shown_.empty()) shown_column_.push_back(agent.get(shown_));
  }

  void draw_entities(const WorldState& world) {
    const std::size_t stride = (world.entities.size() + limit_ - 1) / limit_;
    for (std::size_t place = 0; place < world.entities.size(); place += stride) {
      const EntityId id = world.entities.id_at(static_cast<Entities::Place>(place));
      const auto read = [&](std::string_view key) -> const Value& { return world.entity(id, key); };
      if (const auto spot = find_spot(read)) entities_.add(id, *spot);
    }
  }

  const std::size_t limit_;
  const std::string_view shown_;
  Bystander bystander_;

  std::string name_;
  TickNumber tick_ = 0;
  std::uint64_t agent_count_ = 0;
  Dots agents_, entities_;
  NameTable trees_, activities_;
  std::vector<Value> tree_column_, doing_column_, shown_column_;
  Value bounds_, walls_;
};

}  // namespace

HttpResponse answer_map(const ConsoleView& view, const HttpRequest& request) {
  WorldMap map(request);
  look_at_world(view, request,
                [&](const WorldState& world, const std::string& name) { map.draw(world, name); });
  return json_response(200, map.json());
}

}  // namespace brainyard::console
