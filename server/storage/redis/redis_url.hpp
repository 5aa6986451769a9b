// redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS.
#pragma once

#include <string>
#include <string_view>

#include "base/settings/settings.hpp"

namespace brainyard {

struct RedisUrl {
  Address address;
  std::string user;
  std::string password;
  std::uint32_t database = 0;
  bool tls = false;
};

// Also true of one that is malformed, which must not end up as a folder's name.
bool is_redis_url(std::string_view text);
// Throws UsageError, which quotes nothing of the text: any part of a malformed one may be its password.
RedisUrl parse_redis_url(std::string_view text);

}  // namespace brainyard
