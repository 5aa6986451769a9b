#include "server/console/console.hpp"

#include <algorithm>

#include "base/text/json_fields.hpp"
#include "core/embedded_file.hpp"
#include "server/console/answers.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {

std::span<const EmbeddedFile> console_files();

namespace console {
namespace {

const char* content_type_of(std::string_view name) {
  return name.ends_with(".html")  ? "text/html; charset=utf-8"
         : name.ends_with(".js")  ? "text/javascript; charset=utf-8"
         : name.ends_with(".css") ? "text/css; charset=utf-8"
         : name.ends_with(".svg") ? "image/svg+xml"
                                  : "text/plain; charset=utf-8";
}

AdminRoute page_route(const EmbeddedFile& file) {
  const auto answer = [file](const AdminView&, const HttpRequest&) {
    return HttpResponse{200, content_type_of(file.path), std::string(file.content)};
  };
  return {"GET", file.path == "index.html" ? "/" : "/" + std::string(file.path), Right::kNone, false, {},
          answer};
}

HttpResponse answer_overview(const AdminView& view, const HttpRequest& request) {
  const CountTotals totals = view.host.totals();
  const auto total = [&totals](Count count) { return Value::integer(totals[count]); };
  std::vector<Value> buckets;
  for (const std::int64_t ticks : totals.ticks_by_time) {
    const bool bounded = buckets.size() < std::size(kTickBuckets);
    buckets.push_back(json_object({{"up_to", bounded ? Value::number(kTickBuckets[buckets.size()]) : Value()},
                                   {"ticks", Value::integer(ticks)}}));
  }
  const auto agents = static_cast<std::int64_t>(view.host.status().agents);
  const std::int64_t awake = std::clamp<std::int64_t>(totals[Count::kAgentsAwake], 0, agents);
  return json_response(200, json_object({{"uptime", seconds_in(SteadyClock::now() - view.started)},
                                         {"may_write", may_write(request, view.credentials)},
                                         {"worlds", view.host.status().worlds},
                                         {"agents", Value::integer(agents)},
                                         {"agents_awake", Value::integer(awake)},
                                         {"ticks", total(Count::kTicks)},
                                         {"tick_seconds", total(Count::kTickNanoseconds).as_number() / 1e9},
                                         {"tick_buckets", buckets},
                                         {"missed_ticks", total(Count::kLateTicks)},
                                         {"agents_run", total(Count::kAgentsRun)},
                                         {"commands", total(Count::kCommands)},
                                         {"faults", total(Count::kFaults)}}));
}

}  // namespace
}  // namespace console

std::vector<AdminRoute> console_routes(Console& shared) {
  using namespace console;
  const auto bound = [&shared](Answer* answer) {
    return [&shared, answer](const AdminView& view, const HttpRequest& request) {
      return answer({view, shared}, request);
    };
  };
  const auto reading = [&](const char* path, std::vector<std::string_view> parameters, Answer* answer) {
    return AdminRoute{"GET", path, Right::kRead, true, std::move(parameters), bound(answer)};
  };
  const auto drafting = [&](const char* path, std::vector<std::string_view> parameters, Answer* answer) {
    return AdminRoute{"POST", path, Right::kWrite, true, std::move(parameters), bound(answer), true};
  };
  std::vector<AdminRoute> routes = {
      {"GET", "/api/overview", Right::kRead, false, {}, answer_overview},
      reading("/api/map", {"world", "recording", "tick", "limit", "show", "agent"}, answer_map),
      reading("/api/trees", {"world", "recording", "tick"}, answer_trees),
      reading("/api/tree", {"name", "version", "world", "recording", "tick"}, answer_tree),
      reading("/api/agents",
              {"world", "recording", "tick", "id", "tree", "node", "version", "running", "where", "after",
               "limit"},
              answer_agents),
      reading("/api/watch", {"world", "agent", "after"}, answer_watch),
      reading("/api/breakpoint", {"world", "tree", "node", "version", "on", "key"}, answer_breakpoint),
      reading("/api/crowd", {"world", "tree"}, answer_crowd),
      reading("/api/recordings", {}, answer_recordings),
      reading("/api/recording", {"recording", "agent", "after", "limit"}, answer_recording),
      reading("/api/find", {"recording", "agent", "action", "from", "to", "after", "limit"}, answer_find),
      reading("/api/nodes", {"folder"}, answer_nodes),
      reading("/api/files", {}, answer_files),
      reading("/api/file", {"kind", "path", "raw"}, answer_file),
      drafting("/api/check", {"kind", "path"}, answer_check),
      drafting("/api/convert", {"path", "tree"}, answer_convert),
      drafting("/api/save", {"kind", "path", "revision", "files", "commit", "note"}, answer_save),
      drafting("/api/change", {"check", "files", "commit", "note"}, answer_change),
      drafting("/api/test", {"path", "only", "seconds"}, answer_test),
  };
  // The page holds no secret, and is what asks for the token.
  for (const EmbeddedFile& file : console_files()) routes.push_back(page_route(file));
  return routes;
}

}  // namespace brainyard
