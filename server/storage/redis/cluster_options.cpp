#include "server/storage/redis/cluster_options.hpp"

namespace brainyard {

void ClusterOptions::declare(Settings& settings) {
  settings.section("Cluster, with --state redis[s]://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]");
  settings.address("advertise", "Where games can reach this very server, if not at --listen", advertise);
  settings.number("lease", "SECONDS", "How long a silent server keeps its worlds; the same on all servers",
                  lease, 1, 3600);
  settings.text("redis-prefix", "TEXT", "Starts every key; servers with the same one form a cluster", prefix);
  settings.text("redis-password-file", "FILE", "Its first line is the password", password_file);
  settings.text("redis-ca", "FILE", "Trust these PEM authorities, not the system's", ca);
  settings.text("redis-cert", "FILE", "A PEM certificate to show to Redis", cert);
  settings.text("redis-key", "FILE", "Its PEM private key", key);
  settings.bytes("redis-part-bytes", "A larger checkpoint is sent to Redis in parts of this size", part_bytes,
                 1 << 10, 256 << 20);
}

}  // namespace brainyard
