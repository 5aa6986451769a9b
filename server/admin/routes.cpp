#include "server/admin/routes.hpp"

#include <array>

#include "base/settings/program_version.hpp"
#include "base/text/json_fields.hpp"
#include "base/threads/thread_role.hpp"
#include "server/admin/history.hpp"
#include "server/admin/observe.hpp"
#include "server/admin/parameters.hpp"
#include "server/net/port.hpp"
#include "server/versions/releases.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kMostListedProblems = 200;

std::vector<std::string> problem_lines(const Diagnostics& problems, Severity severity) {
  std::vector<std::string> lines;
  std::size_t count = 0;
  for (const Diagnostic& problem : problems) {
    if (problem.severity == severity && ++count <= kMostListedProblems) lines.push_back(to_string(problem));
  }
  if (count > lines.size()) lines.push_back(fmt::format("and {} more", count - lines.size()));
  return lines;
}

HttpResponse answer_health(const AdminView& view, const HttpRequest& /*request*/) {
  return view.host.status().draining ? HttpResponse{.status = 503, .body = "draining\n"}
                                     : HttpResponse{.body = "ok\n"};
}

HttpResponse answer_readiness(const AdminView& view, const HttpRequest& request) {
  const HostStatus status = view.host.status();
  if (status.lacks_lease) return {.status = 503, .body = "no lease\n"};
  if (!status.stuck.empty()) return {.status = 503, .body = "a world is stuck\n"};
  return answer_health(view, request);
}

HttpResponse answer_metrics(const AdminView& view, const HttpRequest& /*request*/) {
  return {200, "text/plain; version=0.0.4; charset=utf-8", metrics_text(view)};
}

HttpResponse answer_status(const AdminView& view, const HttpRequest& /*request*/) {
  const ReleaseStatus status = view.releases.status();
  return json_response(200, json_object({{"server", program_version()},
                                         {"uptime", seconds_in(SteadyClock::now() - view.started)},
                                         {"version", status.version()},
                                         {"files_version", status.files_version},
                                         {"canary", text_or_null(status.history.canary)},
                                         {"canary_worlds", status.history.canary_worlds},
                                         {"reload", view.reload_mode},
                                         {"reload_errors", problem_lines(status.errors, Severity::kError)},
                                         {"worlds", view.host.status().worlds},
                                         {"agents", view.host.status().agents},
                                         {"stuck", stuck_worlds(view)},
                                         {"files_held", status.files_version == status.history.held},
                                         {"rollback_reason", text_or_null(status.rollback_reason)},
                                         {"connections", view.game_port.counts().open},
                                         {"draining", view.host.status().draining}}));
}

HttpResponse answer_versions(const AdminView& view, const HttpRequest& /*request*/) {
  const ReleaseStatus status = view.releases.status();
  std::vector<Value> versions;
  if (!status.history.canary.empty()) {
    versions.push_back(
        json_object({{"version", status.history.canary}, {"state", "canary"}, {"live_since", Value()}}));
  }
  const auto time_or_null = [](std::uint64_t time) {
    return time == 0 ? Value() : Value::unsigned_integer(time);
  };
  for (auto past = status.history.versions.rbegin(); past != status.history.versions.rend(); ++past) {
    if (past->hash == status.history.canary) continue;
    const char* state = past->hash == status.version() ? "live"
                        : past->rolled_back            ? "rolled_back"
                                                       : "earlier";
    versions.push_back(json_object({{"version", past->hash},
                                    {"state", state},
                                    {"live_since", time_or_null(past->live_since)},
                                    {"first_live", time_or_null(past->first_live)}}));
  }
  return json_response(200, json_object({{"versions", versions}}));
}

HttpResponse release_response(const AdminView& view, const ReleaseResult& result) {
  constexpr std::array<std::string_view, 5> kOutcomes = {"unchanged", "live", "canary", "rolled_back",
                                                         "refused"};
  const ReleaseStatus status = view.releases.status();
  return json_response(result.outcome == ReleaseOutcome::kRefused ? 422 : 200,
                       json_object({{"outcome", kOutcomes[static_cast<std::size_t>(result.outcome)]},
                                    {"version", status.version()},
                                    {"canary", text_or_null(status.history.canary)},
                                    {"errors", problem_lines(result.problems, Severity::kError)},
                                    {"warnings", problem_lines(result.problems, Severity::kWarning)}}));
}

void warn_of_idle_canaries(const AdminView& view, Diagnostics& problems) {
  std::vector<std::string> patterns = view.releases.status().history.canary_worlds;
  if (patterns.empty()) return;
  view.host.visit_all([&patterns](HostedWorld& world) {
    std::erase_if(patterns, [&world](const std::string& one) { return matches_pattern(world.name(), one); });
  });
  for (const std::string& pattern : patterns) {
    problems.push_back(
        {.severity = Severity::kWarning,
         .message = fmt::format("no world here matches the canary pattern '{}' yet", pattern)});
  }
}

HttpResponse answer_reload(const AdminView& view, const HttpRequest& request) {
  ReloadRequest reload{.force = switch_parameter(request, "force"),
                       .expected = std::string(request.parameter("expect")),
                       .cause = cause_of(request)};
  for (const auto& [name, value] : request.query) {
    if (name == "canary") reload.canary_worlds.push_back(value);
  }
  set_thread_role("reload", ThreadRole::kBulk);
  ReleaseResult result = view.releases.reload(reload);
  if (result.outcome != ReleaseOutcome::kRefused) warn_of_idle_canaries(view, result.problems);
  return release_response(view, result);
}

HttpResponse answer_promote(const AdminView& view, const HttpRequest& request) {
  return release_response(view, view.releases.promote(cause_of(request)));
}

HttpResponse answer_rollback(const AdminView& view, const HttpRequest& request) {
  return release_response(
      view, view.releases.roll_back(request.parameter("to"), request.parameter("from"), cause_of(request)));
}

HttpResponse answer_restore(const AdminView& view, const HttpRequest& request) {
  return release_response(view, view.releases.restore(text_parameter(request, "version"),
                                                      request.parameter("files"), cause_of(request)));
}

HttpResponse answer_drain(const AdminView& view, const HttpRequest& request) {
  const bool draining = !switch_parameter(request, "cancel");
  view.host.set_draining(draining);
  write_log(LogLevel::kInfo, draining ? "draining: no new world will start here" : "no longer draining");
  return json_response(200, json_object({{"draining", draining},
                                         {"handing_over", view.host.status().handing_over},
                                         {"worlds", view.host.status().worlds}}));
}

}  // namespace

std::vector<AdminRoute> admin_routes() {
  return {
      {"GET", "/healthz", Right::kNone, false, {}, answer_health},
      {"GET", "/readyz", Right::kNone, false, {}, answer_readiness},
      {"GET", "/metrics", Right::kRead, false, {}, answer_metrics},
      {"GET", "/api/status", Right::kRead, false, {}, answer_status},
      {"GET", "/api/versions", Right::kRead, false, {}, answer_versions},
      {"GET", "/api/history", Right::kRead, false, {}, answer_history},
      {"GET", "/api/diff", Right::kRead, true, {"from", "to"}, answer_diff},
      {"GET", "/api/worlds", Right::kRead, true, {"match"}, answer_worlds},
      {"GET", "/api/inspect", Right::kRead, true, {"world", "agent"}, answer_inspect},
      {"GET", "/api/trace", Right::kRead, true, {"world", "agent", "ticks", "seconds"}, answer_trace},
      {"GET", "/api/profile", Right::kRead, true, {"seconds"}, answer_profile},
      {"POST",
       "/api/reload",
       Right::kWrite,
       true,
       {"canary", "force", "expect", "commit", "note"},
       answer_reload},
      {"POST", "/api/promote", Right::kWrite, true, {"commit", "note"}, answer_promote},
      {"POST", "/api/rollback", Right::kWrite, true, {"to", "from", "commit", "note"}, answer_rollback},
      {"POST", "/api/restore", Right::kWrite, true, {"version", "files", "commit", "note"}, answer_restore},
      {"POST", "/api/drain", Right::kWrite, false, {"cancel"}, answer_drain},
  };
}

}  // namespace brainyard
