#include "server/admin/router.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/settings/settings.hpp"
#include "core/debug/world_debugger.hpp"
#include "core/value/suggest.hpp"
#include "server/versions/releases.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kMostWaitingRequests = 24;
// However many consoles are open, an operator can still reload and roll back.
constexpr std::size_t kKeptForOperators = 8;

const AdminRoute* find_route(const std::vector<AdminRoute>& routes, std::string_view path) {
  const auto found = std::ranges::find(routes, path, &AdminRoute::path);
  return found == routes.end() ? nullptr : &*found;
}

HttpResponse no_such_route(const std::vector<AdminRoute>& routes, std::string_view path) {
  std::vector<std::string_view> paths;
  paths.reserve(routes.size());
  for (const AdminRoute& route : routes) paths.push_back(route.path);
  return error_response(404, fmt::format("there is nothing at {}.{}", path, suggest(path, paths)));
}

std::optional<HttpResponse> refuse_misuse(const AdminRoute& route, const HttpRequest& request) {
  if (request.method != route.method) {
    HttpResponse response = error_response(405, fmt::format("{} takes {}", route.path, route.method));
    response.extra_headers = fmt::format("Allow: {}\r\n", route.method);
    return response;
  }
  // Passing over a misplaced or misspelt "canary" would send a version to every world.
  if (!route.takes_file && !request.body.empty() && request.body != "{}")
    return error_response(400, "parameters go in the query, not the body");
  for (const auto& [name, value] : request.query) {
    if (std::find(route.parameters.begin(), route.parameters.end(), name) != route.parameters.end()) continue;
    return error_response(400,
                          fmt::format("unknown parameter '{}'.{}", name, suggest(name, route.parameters)));
  }
  return std::nullopt;
}

HttpResponse answer_route(const AdminRoute& route, const AdminView& view, const HttpRequest& request) {
  try {
    return route.answer(view, request);
  } catch (const HttpError& error) {
    return error_response(error.status, error.what(), error.details);
  } catch (const FilesChanged& error) {
    return error_response(409, error.what());
  } catch (const debug::DebuggerFull& error) {
    return error_response(429, error.what());
  } catch (const WorldStuck& error) {
    return error_response(503, error.what());
  } catch (const UsageError& error) {
    return error_response(400, error.what());
  } catch (const std::exception& error) {
    return error_response(500, error.what());
  }
}

}  // namespace

std::uint64_t AdminRouter::body_limit(const HttpRequest& head) const {
  const AdminRoute* route = find_route(routes_, head.path);
  const AdminView* view = view_;
  if (!view || !route || !route->takes_file || refuse_entry(head, route->right, credentials_, own_names_))
    return 0;
  return view->file_bytes;
}

// A request with no token at all is how the console finds out that it needs one.
void AdminRouter::log_refusal(const HttpRequest& request, const HttpResponse& refusal) {
  if (!request.headers.contains("authorization")) return;
  const char* const cause = refusal.status == 401 ? "its token is wrong" : "it is not allowed";
  refusal_log_.write(LogLevel::kWarn,
                     fmt::format("refused {} {}, as {}", request.method, request.path, cause),
                     {{"port", "admin"}, {"peer", request.peer}, {"user", request.user}});
}

void AdminRouter::handle(HttpRequest request, const HttpResponder& respond) {
  const AdminRoute* route = find_route(routes_, request.path);
  const Right needed = route ? route->right : Right::kNone;
  request.user = user_of(request, credentials_);
  if (const auto refusal = refuse_entry(request, needed, credentials_, own_names_)) {
    log_refusal(request, *refusal);
    return respond(*refusal);
  }
  if (!route) return respond(no_such_route(routes_, request.path));
  if (const auto refusal = refuse_misuse(*route, request)) return respond(*refusal);
  const AdminView* view = view_;
  if (!view) return respond(error_response(503, "starting"));
  if (needed == Right::kWrite && !request.user.empty()) {
    write_log(LogLevel::kInfo, fmt::format("asked to {} {}", request.method, request.path),
              {{"port", "admin"}, {"peer", request.peer}, {"user", request.user}});
  }
  if (!route->waits) return respond(answer_route(*route, *view, request));

  in_hand_.remove_if(
      [](const auto& one) { return one.wait_for(Duration::zero()) == std::future_status::ready; });
  const bool steers = route->right == Right::kWrite && !route->takes_file;
  if (in_hand_.size() >= kMostWaitingRequests + (steers ? kKeptForOperators : 0)) {
    return respond(error_response(503, fmt::format("{} requests are in hand already", in_hand_.size())));
  }
  in_hand_.push_back(std::async(std::launch::async, [route, view, respond, request = std::move(request)] {
    respond(answer_route(*route, *view, request));
  }));
}

}  // namespace brainyard
