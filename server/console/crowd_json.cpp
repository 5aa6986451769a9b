#include "base/text/json_fields.hpp"
#include "server/console/frame_json.hpp"

namespace brainyard::console {
namespace {

Value fault_json(const CrowdFault& fault) {
  return json_object({{"world", fault.world},
                      {"tick", fault.tick},
                      {"agent", id_json(fault.error.agent.value_or(0))},
                      {"code", name_of(fault.error.code)},
                      {"message", fault.error.message}});
}

}  // namespace

Value crowd_json(const CrowdReport& report) {
  const auto seconds = [](std::uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; };
  std::vector<Value> nodes;
  for (const NodeTally& tally : tally_nodes(report)) {
    const std::uint64_t node = nodes.size();
    nodes.push_back(json_object(
        {{"node", node},
         {"running", report.census.running[node]},
         {"standing", report.census.standing[node]},
         {"entered", tally.times[0]},
         {"succeeded", tally.times[1]},
         {"failed", tally.times[2]},
         {"seconds", seconds(tally.nanoseconds)},
         {"reached", tally.reached},
         {"world", node < report.busiest.size() ? text_or_null(report.busiest[node].second) : Value()}}));
  }
  std::uint64_t nanoseconds = 0;
  for (const PointTally& tally : report.points) nanoseconds += tally.nanoseconds;
  return json_object({{"tree", report.plan->program().name},
                      {"version", report.plan->library().version},
                      {"worlds", report.worlds},
                      {"ticks", report.ticks},
                      {"agents", report.census.agents},
                      {"asleep", report.census.asleep},
                      {"seconds", seconds(nanoseconds)},
                      {"nodes", nodes},
                      {"faults", json_list(report.faults, fault_json)}});
}

}  // namespace brainyard::console
