// How a server joins others on one Redis.
#pragma once

#include <functional>
#include <string>
#include <thread>

#include "base/settings/settings.hpp"
#include "base/threads/clock.hpp"

namespace brainyard {

struct ClusterOptions {
  Address advertise;  // With no host, the address that it listens on, unless that is a wildcard.
  double lease = 10;
  std::string prefix = "brainyard:";
  std::string password_file;
  std::string ca;
  std::string cert;
  std::string key;
  std::uint64_t part_bytes = 4 << 20;
  // How a starting server waits for a new Redis to give out worlds. It may throw, to end the start.
  std::function<void(Duration)> wait = [](Duration time) { std::this_thread::sleep_for(time); };

  void declare(Settings& settings);
};

}  // namespace brainyard
