#include "server/serve/server_options.hpp"

namespace brainyard {
namespace {

void declare_access(Settings& settings, AccessOptions& access) {
  settings.section("Access");
  settings.text("token-file", "FILE", "Tokens, one to a line, of which games must show one",
                access.token_file);
  access.declare_for_console(settings);
  settings.text("admin-read-token-file", "FILE", "Tokens that may only read there",
                access.admin_read_token_file);
  settings.text("tls-cert", "FILE", "A PEM certificate chain; both ports then speak only TLS",
                access.tls_cert);
  settings.text("tls-key", "FILE", "Its PEM private key", access.tls_key);
  settings.text("tls-client-ca", "FILE", "Admit only clients with a certificate from these PEM authorities",
                access.tls_client_ca);
  settings.texts("admin-host", "NAME", "A DNS name by which the admin port may be reached without a token",
                 access.admin_hosts);
}

void declare_reload(Settings& settings, ReloadOptions& reload) {
  settings.section("Reload");
  settings.choice("reload", {"watch", "poll", "manual"},
                  "Load changed files on file events and polls, on polls alone, or only on request",
                  reload.mode);
  settings.number("reload-quiet", "SECONDS", "How long files must stay unchanged before they are read",
                  reload.quiet, 0, 3600);
  settings.number("reload-poll", "SECONDS", "How often to look for changes that sent no event", reload.poll,
                  0.01, 86400);
  settings.texts("canary", "WORLD", "Give new versions only to these worlds until promoted; * is any text",
                 reload.canary_worlds);
  settings.count("keep-versions", "The versions kept for rollback", reload.kept_versions, 2, 10000);
  settings.number("rollback-window", "SECONDS",
                  "How long a new version's faults are watched; 0 is not at all", reload.rollback_window);
  settings.count("rollback-faults", "The fewest faults that can cause a rollback", reload.rollback_faults, 1);
  settings.number("rollback-rate", "RATE",
                  "Faults for each agent run, above twice the old version's, that do", reload.rollback_rate);
}

void declare_store(Settings& settings, StoreOptions& store) {
  settings.section("Recovery");
  settings.count("checkpoint-ticks", "A world is stored after this many ticks", store.checkpoint_ticks, 1);
  settings.number("checkpoint-seconds", "SECONDS", "Or at its first tick after this long",
                  store.checkpoint_seconds);
  settings.number("state-expiry", "SECONDS", "How long a stored world waits to be opened again",
                  store.expiry);
  settings.bytes("max-checkpoint-queue-bytes", "Checkpoints not yet written; then new ones are put off",
                 store.queued_bytes, 1, 1ULL << 48);
}

void declare_cluster(Settings& settings, ClusterOptions& cluster) {
  settings.section("Cluster, with --state redis[s]://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]");
  settings.address("advertise", "Where games can reach this very server, if not at --listen",
                   cluster.advertise);
  settings.number("lease", "SECONDS", "How long a silent server keeps its worlds; the same on all servers",
                  cluster.lease, 1, 3600);
  settings.text("redis-prefix", "TEXT", "Starts every key; servers with the same one form a cluster",
                cluster.prefix);
  settings.text("redis-password-file", "FILE", "Its first line is the password", cluster.password_file);
  settings.text("redis-ca", "FILE", "Trust these PEM authorities, not the system's", cluster.ca);
  settings.text("redis-cert", "FILE", "A PEM certificate to show to Redis", cluster.cert);
  settings.text("redis-key", "FILE", "Its PEM private key", cluster.key);
}

void declare_network(Settings& settings, NetworkOptions& network) {
  settings.section("Deadlines");
  settings.number("handshake-timeout", "SECONDS", "For TLS and the token, or for an HTTP request's head",
                  network.handshake_timeout, 0.01);
  settings.number("idle-timeout", "SECONDS", "For a peer that neither sends nor reads; 0 is none",
                  network.idle_timeout);
  settings.number("shutdown-timeout", "SECONDS", "For the last replies to be read, after SIGTERM",
                  network.shutdown_timeout);
  settings.section("Limits");
  settings.count("max-connections", "Games' connections", network.connections, 1, 1 << 24);
  settings.count("max-admin-connections", "Connections to the admin port", network.admin_connections, 1,
                 4096);
}

}  // namespace

void AccessOptions::declare_for_console(Settings& settings) {
  settings.text("admin-token-file", "FILE", "Tokens that may read and change things on the admin port",
                admin_token_file);
  settings.flag("insecure", "Allow listening beyond loopback without tokens", insecure);
}

void HostOptions::declare(Settings& settings) {
  constexpr std::uint64_t kVast = 1ULL << 48;
  settings.section("Limits");
  settings.bytes("max-frame-bytes", "One message", frame_bytes, 256, 1 << 30);
  settings.count("max-agents", "Agents, in all worlds together", agents, 1, kVast);
  settings.count("max-worlds", "Worlds", worlds, 1, kVast);
  settings.count("max-kept-replies", "One world's unacknowledged replies", kept_replies, 1, kVast);
  settings.bytes("max-kept-bytes", "Their size", kept_bytes, 1, kVast);
  settings.bytes("max-export-bytes", "The brains in one export", export_bytes, 1, kVast);
  settings.bytes("max-update-bytes", "The updates that wait for one free-running tick", update_bytes, 1,
                 1 << 30);
  settings.count("max-queued-requests", "One connection's requests in hand; then it is not read",
                 queued_requests, 1, kVast);
  settings.bytes("max-queued-bytes", "Their size, likewise", queued_bytes, 1, kVast);
  settings.bytes("max-unsent-bytes", "One connection's unsent replies, likewise", unsent_bytes, 1, kVast);
  settings.number("max-log-rate", "LINES", "The lines that brains may log in a second", brain_log_rate, 1);
  settings.section("Options");
}

void ServerOptions::declare(Settings& settings) {
  settings.address("listen", "Where games connect; port 0 picks a free one", listen);
  settings.address("admin", "The admin port (HTTP)", admin);
  settings.text("state", "DIR|URL|none", "Where worlds and the history of versions are stored", state);
  settings.number("linger", "SECONDS", "How long a world stays in memory without a connection", host.linger);
  brains.declare(settings, available_processors());
  declare_access(settings, access);
  declare_reload(settings, reload);
  declare_store(settings, store);
  record.declare(settings);
  declare_cluster(settings, cluster);
  declare_network(settings, network);
  host.declare(settings);
}

}  // namespace brainyard
