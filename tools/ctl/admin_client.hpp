// Asks one server's admin port one thing, and waits for the answer.
#pragma once

#include <string>

#include "base/net/tls.hpp"
#include "base/settings/settings.hpp"
#include "core/value/value.hpp"

namespace brainyard {

struct AdminCall {
  std::string method;
  std::string target;  // The path and the query.
  std::string token;
  TlsContext tls;
  double timeout = 60;  // For connecting, and for each wait on the server.
};

struct AdminAnswer {
  Address from;
  int status = 0;  // 0 if there was no answer.
  Value json;      // Always a map. Its "error" says what went wrong, on either side.
};

AdminAnswer call_admin(const Address& address, const AdminCall& call);

}  // namespace brainyard
