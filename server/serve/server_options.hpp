// Everything that can be set about a server, with its default. Times are in seconds.
#pragma once

#include <string>
#include <vector>

#include "server/cli/brain_options.hpp"
#include "server/record/record_options.hpp"

namespace brainyard {

struct HostOptions {
  double linger = 300;
  double brain_log_rate = 200;  // Lines a second, from all worlds together.

  std::uint64_t frame_bytes = 64 << 20;
  std::uint64_t agents = 4000000;
  std::uint64_t worlds = 65536;

  // One world: the replies that it keeps for a client that may ask again.
  std::uint64_t kept_replies = 1024;
  std::uint64_t kept_bytes = 256 << 20;
  // One `export`: its brains are all in memory at once.
  std::uint64_t export_bytes = 256 << 20;
  // One free-running world: the updates that wait for its next tick.
  std::uint64_t update_bytes = 128 << 20;

  // One connection: past any of these, the server stops reading from it.
  std::uint64_t queued_requests = 1024;
  std::uint64_t queued_bytes = 16 << 20;
  std::uint64_t unsent_bytes = 4 << 20;

  void declare(Settings& settings);
};

struct StoreOptions {
  // A checkpoint is taken after whichever passes first.
  std::uint64_t checkpoint_ticks = 200;
  double checkpoint_seconds = 30;
  double expiry = 86400;
  std::uint64_t queued_bytes = 256 << 20;  // Past this, checkpoints are put off.
};

struct ClusterOptions {
  Address advertise;  // With no host, the address that it listens on, unless that is a wildcard.
  double lease = 10;
  std::string prefix = "brainyard:";
  std::string password_file;
  std::string ca;
  std::string cert;
  std::string key;
};

struct NetworkOptions {
  std::uint64_t connections = 10000;
  std::uint64_t admin_connections = 64;
  double handshake_timeout = 10;
  double idle_timeout = 600;  // 0 is never.
  double shutdown_timeout = 10;
};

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
};

struct ReloadOptions {
  std::string mode = "watch";  // Or "poll" or "manual".
  double quiet = 0.15;
  double poll = 0.5;
  std::uint64_t kept_versions = 20;
  std::vector<std::string> canary_worlds;

  // A new version is rolled back if, within the window, it has this many faults and its faults for each
  // agent run pass twice the old version's by this much.
  double rollback_window = 60;
  std::uint64_t rollback_faults = 100;
  double rollback_rate = 0.01;
};

struct ServerOptions {
  BrainOptions brains;
  Address listen{"127.0.0.1", 7400};
  Address admin{"127.0.0.1", 7401};
  std::string state = "brainyard-state";  // Or "none", or a Redis URL, which may hold a password.
  StoreOptions store;
  ClusterOptions cluster;
  RecordOptions record;
  HostOptions host;
  NetworkOptions network;
  AccessOptions access;
  ReloadOptions reload;

  // All the settings of `serve`.
  void declare(Settings& settings);
};

}  // namespace brainyard
