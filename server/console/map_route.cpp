// Where a world's agents and entities are.
#include "base/text/json_fields.hpp"
#include "core/debug/senses.hpp"
#include "core/debug/world_map.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/subject.hpp"

namespace brainyard::console {
namespace {

constexpr std::size_t kUsualDots = 2000;
constexpr std::size_t kMostDots = 20000;

Value ids_json(const Dots& dots) { return json_list(dots.ids, id_json); }

std::vector<std::string> names_json(const NameTable& table) {
  return {table.names().begin(), table.names().end()};
}

Value spot_json(const std::optional<Spot>& spot) {
  return spot ? Value::list({Value::number(spot->x), Value::number(spot->y)}) : Value();
}

Value thing_json(const SensedThing& thing) {
  return json_object({{"id", id_json(thing.id)}, {"at", spot_json(thing.spot)}});
}

Value radius_json(const Radius& radius) {
  return json_object({{"node", Value::integer(radius.node)},
                      {"label", radius.label},
                      {"centre", spot_json(radius.centre)},
                      {"length", radius.length},
                      {"found", radius.found ? Value::unsigned_integer(*radius.found) : Value()},
                      {"things", json_list(radius.things, thing_json)}});
}

Value target_json(const Target& target) {
  return thing_json(target.thing).with_field(Value::string("reason"), Value::string(target.reason));
}

Value senses_json(AgentId agent, const Senses& senses) {
  return json_object({{"agent", id_json(agent)},
                      {"tree", senses.tree},
                      {"at", spot_json(senses.spot)},
                      {"radii", json_list(senses.radii, radius_json)},
                      {"targets", json_list(senses.targets, target_json)}});
}

}  // namespace

HttpResponse answer_map(const ConsoleView& view, const HttpRequest& request) {
  const std::size_t limit = limit_parameter(request, kUsualDots, kMostDots);
  const std::string_view shown = request.parameter("show");
  const std::optional<AgentId> chosen = optional_count(request, "agent");
  WorldMap map;
  std::optional<Senses> senses;
  std::string name;
  TickNumber tick = 0;
  std::uint64_t agents = 0;
  look_at_world(view, request, [&](const World& world, const std::string& its_name) {
    map = draw_map(world, limit, shown);
    if (chosen) senses = senses_of(world.state(), *chosen);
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
                                         {"chosen", senses ? senses_json(*chosen, *senses) : Value()},
                                         {"bounds", map.bounds},
                                         {"walls", map.walls}}));
}

}  // namespace brainyard::console
