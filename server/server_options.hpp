// Gathers the options of a server's parts.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/project/brain_options.hpp"
#include "server/net/access_options.hpp"
#include "server/net/network_options.hpp"
#include "server/recording/record_options.hpp"
#include "server/storage/redis/cluster_options.hpp"
#include "server/storage/store_options.hpp"
#include "server/versions/reload_options.hpp"
#include "server/worlds/host_options.hpp"

namespace brainyard {

class WorldHost;
struct AdminRoute;

struct ServerOptions {
  BrainOptions brains;
  Address listen{"127.0.0.1", 7400};  // With no host, there is no game port.
  Address admin{"127.0.0.1", 7401};
  std::string state = "brainyard-state";  // Or "none", or a Redis URL, which may hold a password.
  StoreOptions store;
  ClusterOptions cluster;
  RecordOptions record;
  HostOptions host;
  NetworkOptions network;
  AccessOptions access;
  ReloadOptions reload;
  // What browsers keep drafts under, for a project whose folder is new at each start. Else it is that folder.
  std::string project_name;
  // For a program that runs worlds of its own in the server, and adds to its admin routes or wraps them.
  std::function<void(WorldHost&, std::vector<AdminRoute>&)> extend;

  // All the settings of `serve`.
  void declare(Settings& settings);
};

}  // namespace brainyard
