// Who may connect: tokens and certificates.
#pragma once

#include <string>
#include <vector>

#include "base/settings/settings.hpp"

namespace brainyard {

struct AccessOptions {
  // The two ways to open the admin port beyond loopback.
  void declare_for_console(Settings& settings);

  std::string token_file;
  std::string admin_token_file;
  std::string admin_read_token_file;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::vector<std::string> admin_hosts;
  bool insecure = false;

  void declare(Settings& settings);
};

}  // namespace brainyard
