#include "server/storage/redis/redis_url.hpp"

#include <algorithm>
#include <charconv>

#include "server/net/http.hpp"

namespace brainyard {
namespace {

constexpr std::string_view kDefaultRedisPort = ":6379";

[[noreturn]] void refuse_url(const std::string& what) {
  throw UsageError("--state: " + what + "; the form is redis[s]://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]");
}

}  // namespace

bool is_redis_url(std::string_view text) { return text.starts_with("redis:") || text.starts_with("rediss:"); }

RedisUrl parse_redis_url(std::string_view text) {
  RedisUrl url{.tls = text.starts_with("rediss://")};
  if (!url.tls && !text.starts_with("redis://")) refuse_url("'//' is missing");
  text.remove_prefix(text.find("//") + 2);

  // The last "@", so that a password need not be escaped.
  if (const std::size_t at = text.rfind('@'); at != std::string_view::npos) {
    const std::size_t colon = text.find(':');
    url.user = percent_decoded(text.substr(0, std::min(colon, at)));
    if (colon < at) url.password = percent_decoded(text.substr(colon + 1, at - colon - 1));
    text.remove_prefix(at + 1);
  }
  if (text.find_first_of("?#") != std::string_view::npos) refuse_url("the URL takes no parameters");

  std::string host(text.substr(0, text.find('/')));
  const std::string_view database = text.substr(std::min(host.size() + 1, text.size()));
  if (!database.empty()) {
    const char* const end = database.data() + database.size();
    const auto [stop, error] = std::from_chars(database.data(), end, url.database);
    if (stop != end || error != std::errc()) refuse_url("the database is not a number");
  }
  if (host.ends_with(']') || host.find(':') == std::string::npos) host += kDefaultRedisPort;
  try {
    url.address = parse_address(host);
  } catch (const UsageError&) {
    refuse_url("the host or the port is wrong");
  }
  return url;
}

}  // namespace brainyard
