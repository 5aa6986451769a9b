// Where a world's agents and entities are.
#include <algorithm>

#include "base/text/json_fields.hpp"
#include "core/debug/world_map.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/subject.hpp"

namespace brainyard::console {
namespace {

constexpr std::size_t kUsualDots = 2000;
constexpr std::size_t kMostDots = 20000;

std::vector<Value> ids_json(const Dots& dots) {
  std::vector<Value> texts(dots.ids.size());
  std::transform(dots.ids.begin(), dots.ids.end(), texts.begin(), id_json);
  return texts;
}

std::vector<std::string> names_json(const NameTable& table) {
  return {table.names().begin(), table.names().end()};
}

}  // namespace

HttpResponse answer_map(const ConsoleView& view, const HttpRequest& request) {
  const std::size_t limit = limit_parameter(request, kUsualDots, kMostDots);
  const std::string_view shown = request.parameter("show");
  WorldMap map;
  std::string name;
  TickNumber tick = 0;
  std::uint64_t agents = 0;
  look_at_world(view, request, [&](const World& world, const std::string& its_name) {
    map = draw_map(world, limit, shown);
    name = its_name;
    tick = world.tick_number();
    agents = world.agent_count();
  });
  const Value entities =
      json_object({{"id", ids_json(map.entities)}, {"x", map.entities.x}, {"y", map.entities.y}});
  return json_response(200, json_object({{"world", name},
                                         {"tick", tick},
                                         {"agents", agents},
                                         {"sampled", agents > limit},
                                         {"trees", names_json(map.trees)},
                                         {"activities", names_json(map.activities)},
                                         {"id", ids_json(map.agents)},
                                         {"x", map.agents.x},
                                         {"y", map.agents.y},
                                         {"tree", map.tree},
                                         {"doing", map.doing},
                                         {"values", shown.empty() ? Value() : Value::list(map.shown)},
                                         {"entities", entities},
                                         {"bounds", map.bounds},
                                         {"walls", map.walls}}));
}

}  // namespace brainyard::console
