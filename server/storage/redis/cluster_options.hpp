// How a server joins others on one Redis.
#pragma once

#include <string>

#include "base/settings/settings.hpp"

namespace brainyard {

struct ClusterOptions {
  Address advertise;  // With no host, the address that it listens on, unless that is a wildcard.
  double lease = 10;
  std::string prefix = "brainyard:";
  std::string password_file;
  std::string ca;
  std::string cert;
  std::string key;

  void declare(Settings& settings);
};

}  // namespace brainyard
