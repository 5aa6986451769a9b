#include "tools/bots/net/destination.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/url/parse.hpp>

#include "core/value/utf8.hpp"

namespace brainyard::swarm {
namespace {

struct KnownScheme {
  std::string_view name;
  std::uint16_t usual_port;  // 0 for those that have none, and no path either.
};

constexpr std::array<KnownScheme, 9> kSchemes = {{{"tcp", 0},
                                                  {"tls", 0},
                                                  {"ws", 80},
                                                  {"wss", 443},
                                                  {"http", 80},
                                                  {"https", 443},
                                                  {"udp", 0},
                                                  {"kcp", 0},
                                                  {"enet", 0}}};

const KnownScheme* scheme_named(std::string_view name) {
  const auto* found = std::ranges::find(kSchemes, name, &KnownScheme::name);
  return found == kSchemes.end() ? nullptr : found;
}

}  // namespace

std::string GameUrl::authority() const {
  const std::string whole = to_string(address);
  return address.port == scheme_named(scheme)->usual_port ? whole.substr(0, whole.rfind(':')) : whole;
}

GameUrl parse_game_url(std::string_view text) {
  if (text.find("://") == std::string_view::npos) return {"tcp", parse_address(text)};
  // A query may hold a token, which does not belong in a log.
  const auto refusal = [shown = shortened(text.substr(0, text.find('?')), 200)](std::string_view why) {
    return UsageError(fmt::format("the URL '{}' {}", shown, why));
  };
  const auto parsed = boost::urls::parse_uri({text.data(), text.size()});
  if (!parsed) throw refusal("is malformed; spaces and other special characters must be percent-encoded");
  if (parsed->has_userinfo()) throw UsageError("a URL may not hold a user's name or password");
  GameUrl url{boost::to_lower_copy(std::string(parsed->scheme())), {parsed->host_address()}};
  const KnownScheme* scheme = scheme_named(url.scheme);
  if (!scheme) throw refusal("must start with tcp, tls, ws, wss, http, https, udp, kcp or enet");
  if (url.address.host.empty()) throw refusal("needs a host");
  url.address.port =
      parsed->has_port() ? parse_count(parsed->port(), UINT16_MAX).value_or(0) : scheme->usual_port;
  if (url.address.port == 0) throw refusal("needs a port from 1 to 65535");
  url.path.assign(parsed->encoded_target().data(), parsed->encoded_target().size());
  if (scheme->usual_port == 0 && url.path.size() > 1) throw refusal("can have no path");
  if (url.path.starts_with('?')) url.path.insert(0, "/");
  return url;
}

}  // namespace brainyard::swarm
