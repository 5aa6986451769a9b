#include "server/server_options.hpp"

namespace brainyard {

void ServerOptions::declare(Settings& settings) {
  settings.address("listen", "Where games connect; port 0 picks a free one", listen);
  settings.address("admin", "The admin port (HTTP)", admin);
  settings.text("state", "DIR|URL|none", "Where worlds and the history of versions are stored", state);
  settings.number("linger", "SECONDS", "How long a world stays in memory without a connection", host.linger);
  brains.declare(settings, available_processors());
  access.declare(settings);
  reload.declare(settings);
  store.declare(settings);
  record.declare(settings);
  cluster.declare(settings);
  network.declare(settings);
  host.declare(settings);
}

}  // namespace brainyard
