// The ports' limits and deadlines. Times are in seconds.
#pragma once

#include <cstdint>

#include "base/settings/settings.hpp"

namespace brainyard {

struct NetworkOptions {
  std::uint64_t connections = 10000;
  std::uint64_t admin_connections = 64;
  double handshake_timeout = 10;
  double idle_timeout = 600;  // 0 is never.
  double shutdown_timeout = 10;

  void declare(Settings& settings);
};

}  // namespace brainyard
