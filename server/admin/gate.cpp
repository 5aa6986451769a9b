#include "server/admin/gate.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/load/fields.hpp"

namespace brainyard {
namespace {

// A page's author can point a DNS name of their own at this server, but not an address or "localhost".
bool is_own_host(std::string_view host, const std::vector<std::string>& own_names) {
  const bool bracketed = host.starts_with('[');
  const std::string name(bracketed ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':')));
  in6_addr address{};
  return host.empty() || inet_pton(bracketed ? AF_INET6 : AF_INET, name.c_str(), &address) == 1 ||
         equal_ignoring_case(name, "localhost") ||
         std::any_of(own_names.begin(), own_names.end(),
                     [&name](const auto& own) { return equal_ignoring_case(name, own); });
}

// A link on a wiki or a dashboard may open the console in a tab, which tells that page nothing.
bool opens_console(const HttpRequest& request) {
  return request.method == "GET" && request.path == "/" && request.header("sec-fetch-mode") == "navigate" &&
         request.header("sec-fetch-dest") == "document";
}

bool is_cross_origin(const HttpRequest& request) {
  if (opens_console(request)) return false;
  const std::string_view site = request.header("sec-fetch-site");
  if (!site.empty() && site != "same-origin" && site != "none") return true;
  if (!request.headers.contains("origin")) return false;
  const std::string_view origin = request.header("origin");
  const std::size_t scheme_end = origin.find("://");
  return scheme_end == std::string_view::npos ||
         !equal_ignoring_case(origin.substr(scheme_end + 3), request.header("host"));
}

// Empty if there is none. No valid token is empty.
std::string_view bearer_token(std::string_view authorization) {
  constexpr std::string_view kScheme = "Bearer ";
  return equal_ignoring_case(authorization.substr(0, kScheme.size()), kScheme)
             ? authorization.substr(kScheme.size())
             : "";
}

Right right_of_token(std::string_view authorization, const Credentials& credentials) {
  const std::string_view token = bearer_token(authorization);
  if (credentials.accepts(TokenKind::kAdmin, token)) return Right::kWrite;
  return credentials.accepts(TokenKind::kAdminReader, token) ? Right::kRead : Right::kNone;
}

}  // namespace

bool may_write(const HttpRequest& request, const Credentials& credentials) {
  return !credentials.has_admin_tokens() ||
         right_of_token(request.header("authorization"), credentials) == Right::kWrite;
}

std::string user_of(const HttpRequest& request, const Credentials& credentials) {
  const std::string_view token = bearer_token(request.header("authorization"));
  return credentials.name_of(TokenKind::kAdmin, token)
      .value_or(credentials.name_of(TokenKind::kAdminReader, token).value_or(""));
}

std::optional<HttpResponse> refuse_entry(const HttpRequest& request, Right needed,
                                         const Credentials& credentials,
                                         const std::vector<std::string>& own_names) {
  if (is_cross_origin(request)) return error_response(403, "requests from another origin are refused");
  const bool has_tokens = credentials.has_admin_tokens();
  const Right shown = right_of_token(request.header("authorization"), credentials);
  if (has_tokens && shown == Right::kNone && needed != Right::kNone) {
    HttpResponse response =
        error_response(401, "the token is missing or wrong; send 'Authorization: Bearer TOKEN'");
    response.extra_headers = "WWW-Authenticate: Bearer\r\n";
    return response;
  }
  if (has_tokens && shown < needed) return error_response(403, "this token may only read");
  if (shown == Right::kNone && !is_own_host(request.header("host"), own_names)) {
    return error_response(403, fmt::format("the host '{}' is not known here; name it with --admin-host",
                                           request.header("host")));
  }
  return std::nullopt;
}

}  // namespace brainyard
