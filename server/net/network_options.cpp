#include "server/net/network_options.hpp"

namespace brainyard {

void NetworkOptions::declare(Settings& settings) {
  settings.section("Deadlines");
  settings.number("handshake-timeout", "SECONDS", "For TLS and the token, or for an HTTP request's head",
                  handshake_timeout, 0.01);
  settings.number("idle-timeout", "SECONDS", "For a peer that neither sends nor reads; 0 is none",
                  idle_timeout);
  settings.number("shutdown-timeout", "SECONDS", "For the last replies to be read, after SIGTERM",
                  shutdown_timeout);
  settings.section("Limits");
  settings.count("max-connections", "Games' connections", connections, 1, 1 << 24);
  settings.count("max-admin-connections", "Connections to the admin port", admin_connections, 1, 4096);
}

}  // namespace brainyard
