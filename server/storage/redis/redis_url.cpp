#include "server/storage/redis/redis_url.hpp"

#include <boost/url/parse.hpp>
#include <charconv>

#include "base/net/url.hpp"

namespace brainyard {
namespace {

constexpr std::uint16_t kDefaultRedisPort = 6379;

[[noreturn]] void refuse_url(const std::string& what) {
  throw UsageError("--state: " + what + "; the form is redis[s]://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]");
}

}  // namespace

bool is_redis_url(std::string_view text) { return text.starts_with("redis:") || text.starts_with("rediss:"); }

RedisUrl parse_redis_url(std::string_view text) {
  RedisUrl url{.tls = text.starts_with("rediss://")};
  if (!url.tls && !text.starts_with("redis://")) refuse_url("'//' is missing");
  text.remove_prefix(text.find("//") + 2);

  // Up to the last "@", so that a password need not be escaped.
  const std::size_t host = text.rfind('@') + 1;
  const std::string login = with_missing_escapes(text.substr(0, host == 0 ? 0 : host - 1), ":");
  const std::string escaped = "redis://" + login + "@" + std::string(text.substr(host));
  const auto parts = boost::urls::parse_uri(escaped);
  if (!parts || parts->host_address().empty() || parts->host_address().find('@') != std::string::npos)
    refuse_url("the host or the port is wrong");
  if (parts->has_query() || parts->has_fragment()) refuse_url("the URL takes no parameters");
  // Boost.URL 1.81's port_number() wraps around past 65535, and names another port.
  const auto port = parts->has_port() ? parse_count(parts->port(), UINT16_MAX) : kDefaultRedisPort;
  if (!port) refuse_url("the host or the port is wrong");
  url.address = {parts->host_address(), static_cast<std::uint16_t>(*port)};
  url.user = parts->user();
  url.password = parts->password();
  if (const std::string_view path = parts->encoded_path(); path.size() > 1) {
    const char* const end = path.data() + path.size();
    const auto [stop, error] = std::from_chars(path.data() + 1, end, url.database);
    if (stop != end || error != std::errc()) refuse_url("the database is not a number");
  }
  return url;
}

}  // namespace brainyard
