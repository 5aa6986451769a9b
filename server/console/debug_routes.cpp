// Watches, breakpoints and crowd counts in a server's worlds.
#include <algorithm>

#include "core/debug/world_debugger.hpp"
#include "server/admin/debugging.hpp"
#include "server/admin/observe.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/subject.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard::console {
namespace {

constexpr std::size_t kLongestKey = 200;

Happening happening_parameter(const HttpRequest& request) {
  const std::string_view on = request.parameter("on");
  if (on.empty() || on == "enter") return Happening::kEntered;
  if (on == "success" || on == "failure") return result_of(on == "success");
  throw UsageError("'on' must be enter, success or failure");
}

void check_breakpoint(const World& world, const HttpRequest& request, const std::string& tree) {
  const TreePlan plan(world.library(), program_named(*world.library(), tree));
  if (plan.is(node_parameter(request, plan.program()), Role::kTransition))
    throw UsageError("no agent enters a Transition; set the breakpoint on the State that it leads to");
}

}  // namespace

HttpResponse answer_watch(const ConsoleView& view, const HttpRequest& request) {
  const std::string name = text_parameter(request, "world");
  const AgentId agent = count_parameter(request, "agent");
  const TickNumber after = optional_count(request, "after").value_or(0);
  TickNumber tick = 0;
  Frames frames;
  Present now;
  visit_world(view, name, [&](HostedWorld& hosted) {
    World& world = hosted.world();
    const WorldDebugger* debugger = find_debugger(world);
    if (!world.has_agent(agent) && !(debugger && debugger->has_watch(agent)))
      throw no_such_agent(name, agent);
    Watch& watch = debugger_of(view, hosted).watch(agent, SteadyClock::now());
    tick = world.tick_number();
    frames = watch.frames_after(after);
    now = watch.now(world.state());
  });
  return written_response([&](JsonWriter& json) {
    json.field("world", name);
    json.field("agent", id_json(agent));
    json.field("tick", tick);
    write_timeline(json, frames, now);
  });
}

HttpResponse answer_breakpoint(const ConsoleView& view, const HttpRequest& request) {
  const std::string name = text_parameter(request, "world");
  const std::uint64_t node = count_parameter(request, "node");
  const BreakpointPlace place{text_parameter(request, "tree"),
                              static_cast<NodeIndex>(std::min<std::uint64_t>(node, UINT32_MAX)),
                              happening_parameter(request), std::string(request.parameter("key"))};
  if (place.key.size() > kLongestKey)
    throw UsageError(fmt::format("'key' may have {} bytes at most", kLongestKey));
  std::string version(request.parameter("version"));
  Breakpoint::State state = Breakpoint::State::kStale;
  Present hit;
  visit_world(view, name, [&](HostedWorld& hosted) {
    const World& world = hosted.world();
    const WorldDebugger* debugger = find_debugger(hosted.world());
    if (!debugger || !debugger->has_breakpoint(place)) {
      // In another version, the number would mean another node.
      if (!version.empty() && version != world.library()->version) return;
      check_breakpoint(world, request, place.tree);
    }
    const Breakpoint& breakpoint = debugger_of(view, hosted).breakpoint(place, SteadyClock::now());
    version = breakpoint.version();
    state = breakpoint.state();
    hit = breakpoint.capture();
  });
  return written_response([&](JsonWriter& json) {
    constexpr std::string_view kStates[] = {"waiting", "hit", "stale"};
    json.field("world", name);
    json.field("tree", place.tree);
    json.field("node", node);
    json.field("version", version);
    json.field("state", kStates[static_cast<std::size_t>(state)]);
    write_present(json, "hit", hit);
  });
}

HttpResponse answer_crowd(const ConsoleView& view, const HttpRequest& request) {
  const std::string tree = text_parameter(request, "tree");
  const std::string pattern = request.query.contains("world") ? text_parameter(request, "world") : "*";
  const bool one_world = pattern.find('*') == std::string::npos;
  std::map<std::string, CrowdReport> by_version;
  const auto count = [&](HostedWorld& hosted) {
    const World& world = hosted.world();
    if (one_world) program_named(*world.library(), tree);
    if (!matches_pattern(hosted.name(), pattern) || !world.library()->find(tree)) return;
    std::optional<CrowdReport> report =
        debugger_of(view, hosted).crowd(tree, SteadyClock::now()).report(world.state(), SteadyClock::now());
    if (!report) return;
    report->name_world(hosted.name());
    const auto [sum, is_first] = by_version.try_emplace(world.library()->version, *report);
    if (!is_first) sum->second.add(*report);
  };
  if (one_world) {
    visit_world(view, pattern, count);
  } else {
    view.host.visit_all([&count](HostedWorld& hosted) {
      try {
        count(hosted);
      } catch (const DebuggerFull&) {  // That world is left out, as the answer's `worlds` shows.
      }
    });
  }

  const std::shared_ptr<const Library> live = view.host.deployment()->live->library;
  if (by_version.empty())
    return json_response(
        200, crowd_json(CrowdReport(std::make_shared<TreePlan>(live, program_named(*live, tree)))));
  const auto rank = [&live](const auto& entry) {
    return std::pair(entry.second.census.agents, entry.first == live->version);
  };
  const auto most = std::max_element(by_version.begin(), by_version.end(),
                                     [&rank](const auto& a, const auto& b) { return rank(a) < rank(b); });
  return json_response(200, crowd_json(most->second));
}

}  // namespace brainyard::console
