#include "server/admin/observe.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text/json_fields.hpp"
#include "core/debug/explanation_text.hpp"
#include "core/engine/world_survey.hpp"
#include "server/admin/debugging.hpp"
#include "server/admin/parameters.hpp"
#include "server/worlds/agent_trace.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

constexpr double kUsualWatchSeconds = 5;
constexpr double kMostWatchSeconds = 600;
constexpr double kUsualTraceTicks = 20;
constexpr double kMostTraceTicks = 10000;
// How soon a trace notices that the server is stopping.
constexpr Duration kStopCheckInterval = std::chrono::milliseconds(50);

Duration watch_time(const HttpRequest& request) {
  return duration_of(amount_parameter(request, "seconds", kUsualWatchSeconds, kMostWatchSeconds));
}

std::vector<Value> most_sampled_first(std::vector<Value> items) {
  std::stable_sort(items.begin(), items.end(), [](const Value& a, const Value& b) {
    return a.field("samples").as_number() > b.field("samples").as_number();
  });
  return items;
}

Value profile_json(const NodeProfile::Result& profile, const std::vector<std::string>& stuck) {
  std::vector<Value> nodes;
  std::map<std::string, std::uint64_t> by_tree;
  std::uint64_t samples = 0;
  for (const auto& [key, hits] : profile.hits) {
    nodes.push_back(json_object({{"tree", hits.node.tree},
                                 {"id", hits.node.id},
                                 {"name", hits.node.name},
                                 {"samples", hits.samples}}));
    by_tree[hits.node.tree] += hits.samples;
    samples += hits.samples;
  }
  std::vector<Value> trees;
  trees.reserve(by_tree.size());
  for (const auto& [tree, count] : by_tree)
    trees.push_back(json_object({{"tree", tree}, {"samples", count}}));
  return json_object({{"seconds", seconds_in(profile.time)},
                      {"rounds", profile.rounds},
                      {"samples", samples},
                      {"stuck", stuck},
                      {"trees", most_sampled_first(std::move(trees))},
                      {"nodes", most_sampled_first(std::move(nodes))}});
}

Value unanswered_json(const World& world) {
  const std::optional<UnansweredCommand> oldest = oldest_unanswered(world);
  if (!oldest) return {};
  return json_object({{"agent", oldest->agent},
                      {"id", std::uint64_t{oldest->id}},
                      {"action", oldest->action},
                      {"seconds", oldest->seconds}});
}

Value stuck_world_json(const RunningTick& running) {
  return json_object({{"world", running.world},
                      {"tick", running.tick - 1},
                      {"agents", running.agents},
                      {"version", running.version},
                      {"tick_seconds", running.seconds},
                      {"stuck", true}});
}

}  // namespace

std::vector<std::string> stuck_worlds(const AdminView& view) {
  std::vector<std::string> names;
  for (const RunningTick& running : view.host.status().stuck) names.push_back(running.world);
  std::ranges::sort(names);
  return names;
}

void visit_world(const AdminView& view, const std::string& world,
                 const std::function<void(HostedWorld&)>& visit) {
  if (!view.host.visit(world, visit)) throw HttpError(404, fmt::format("there is no world '{}'", world));
}

HttpError no_such_agent(const std::string& world, AgentId agent) {
  return {404, fmt::format("world '{}' has no agent {}", world, agent)};
}

HttpResponse answer_worlds(const AdminView& view, const HttpRequest& request) {
  const std::string_view pattern = request.query.contains("match") ? request.parameter("match") : "*";
  std::map<std::string, Value> by_name;
  view.host.visit_all([&](HostedWorld& hosted) {
    if (!matches_pattern(hosted.name(), pattern)) return;
    by_name[hosted.name()] = json_object({{"world", hosted.name()},
                                          {"tick", hosted.world().tick_number()},
                                          {"time", seconds_from_micros(hosted.world().time())},
                                          {"agents", hosted.world().agent_count()},
                                          {"awake", hosted.agents_awake()},
                                          {"epoch", hosted.epoch()},
                                          {"hz", hosted.hz() > 0 ? Value::number(hosted.hz()) : Value()},
                                          {"version", hosted.version().hash},
                                          {"tick_seconds", seconds_in(hosted.tick_cost())},
                                          {"peer", text_or_null(hosted.ownership().peer())},
                                          {"bytes", hosted.world().memory_bytes()},
                                          {"oldest_unanswered", unanswered_json(hosted.world())},
                                          {"stuck", false}});
  });
  for (const RunningTick& running : view.host.status().stuck) {
    if (matches_pattern(running.world, pattern)) by_name[running.world] = stuck_world_json(running);
  }
  const Value worlds = json_list(by_name, [](const auto& entry) { return entry.second; });
  return json_response(200, json_object({{"worlds", worlds}}));
}

HttpResponse answer_inspect(const AdminView& view, const HttpRequest& request) {
  const std::string world = text_parameter(request, "world");
  const AgentId agent = count_parameter(request, "agent");
  std::optional<AgentDetails> details;
  debug::Lines explanation;
  std::string version;
  visit_world(view, world, [&](HostedWorld& hosted) {
    details = hosted.world().inspect(agent);
    explanation = debug::explain_agent(hosted.world().state(), agent);
    version = hosted.world().library()->version;
  });
  if (!details) throw no_such_agent(world, agent);
  HttpResponse response{200, "application/json"};
  encode_reply(Encoding::kJson, {{}, world, std::move(*details)}, view.host.setup().wire_limits(),
               response.body);
  // The fields of the game's own `inspect` reply come first.
  const std::string more = to_json(json_object({{"explanation", explanation}, {"version", version}}));
  response.body.replace(response.body.rfind('}'), 1, "," + more.substr(1));
  return response;
}

HttpResponse answer_trace(const AdminView& view, const HttpRequest& request) {
  const std::string world = text_parameter(request, "world");
  const AgentId agent = count_parameter(request, "agent");
  const Instant ends = SteadyClock::now() + watch_time(request);
  const auto trace = std::make_shared<AgentTrace>(
      agent, std::llround(amount_parameter(request, "ticks", kUsualTraceTicks, kMostTraceTicks)));
  visit_world(view, world, [&](HostedWorld& hosted) {
    if (!hosted.world().has_agent(agent)) throw no_such_agent(world, agent);
    if (!hosted.begin_trace(trace))
      throw HttpError(409, fmt::format("an agent of world '{}' is being traced already", world));
    const auto watch = std::make_shared<debug::Watch>(hosted.world().state(), agent);
    debugger_of(view, hosted).serve(watch);
    trace->explain_with(watch);
  });
  while (!view.stopping && SteadyClock::now() < ends && !trace->wait(kStopCheckInterval)) {
  }
  trace->end();  // If the world is stuck, it drops the trace after that tick.
  view.host.visit(world, [&trace](HostedWorld& hosted) { hosted.end_trace(*trace); });
  return json_response(200, json_object({{"world", world}, {"agent", agent}, {"ticks", trace->ticks()}}));
}

HttpResponse answer_profile(const AdminView& view, const HttpRequest& request) {
  const std::optional<NodeProfile::Result> profile = view.host.take_profile(watch_time(request));
  if (!profile) return error_response(409, "a profile is being taken already");
  return json_response(200, profile_json(*profile, stuck_worlds(view)));
}

}  // namespace brainyard
