#include "server/server.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <future>

#include "core/value/text.hpp"
#include "server/admin/router.hpp"
#include "server/console/console.hpp"
#include "server/net/port.hpp"
#include "server/recording/recorder.hpp"
#include "server/session/session.hpp"
#include "server/storage/redis/cluster_member.hpp"
#include "server/storage/redis/redis_url.hpp"
#include "server/storage/world_archive.hpp"
#include "server/versions/reload_thread.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

constexpr Duration kStopPollInterval = std::chrono::milliseconds(50);

// Empty if there is none.
std::string state_folder(const std::string& state) {
  if (state == "none" || is_redis_url(state)) return "";
  if (state.empty() || state.find("://") != std::string::npos)
    throw UsageError("--state takes a folder, a redis:// or rediss:// URL, or 'none'");
  return state;
}

std::vector<std::string> admin_names(const ServerOptions& options) {
  std::vector<std::string> names = options.access.admin_hosts;
  names.push_back(options.admin.host);
  return names;
}

BrainOptions with_threads(BrainOptions brains, std::size_t threads) {
  brains.load.workers = threads;
  return brains;
}

std::vector<AdminRoute> all_routes(Console& console, WorldHost& host, const ServerOptions& options) {
  std::vector<AdminRoute> routes = admin_routes();
  for (AdminRoute& route : console_routes(console)) routes.push_back(std::move(route));
  if (options.extend) options.extend(host, routes);
  return routes;
}

}  // namespace

// How the process's file descriptors are shared out, so that games can never take those that the admin port
// and reloads need.
struct DescriptorPlan {
  explicit DescriptorPlan(const ServerOptions& options) {
    constexpr std::uint64_t kForTurningAway = 64;
    rlimit limit{};
    const std::uint64_t all = getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
    const std::uint64_t for_redis = is_redis_url(options.state) ? 64 : 0;  // Four for each connection.
    // Files, and each thread's event loop.
    const std::uint64_t fixed = 28 + for_redis + 3 * options.brains.load.workers;
    const std::uint64_t spare = std::max(all, fixed + 8) - fixed;
    admin_open = std::min(options.network.admin_connections + kForTurningAway, spare / 4);
    admin_served = std::min(options.network.admin_connections, admin_open - 1);
    game_open = std::min(options.network.connections + kForTurningAway, spare - admin_open);
    game_served = std::min(options.network.connections, game_open - std::min(kForTurningAway, game_open / 4));
    if (game_served < options.network.connections) {
      log_warn("only {} connections fit in the limit of {} file descriptors", game_served, all);
    }
  }

  std::uint64_t game_served = 0;
  std::uint64_t game_open = 0;
  std::uint64_t admin_served = 0;
  std::uint64_t admin_open = 0;
};

// Members are in the order in which they depend on each other.
struct Server::Parts {
  explicit Parts(const ServerOptions& given)
      : options(given),
        state(state_folder(options.state)),
        descriptors(options),
        credentials(options.access),
        cluster(is_redis_url(options.state)
                    ? std::make_unique<ClusterMember>(options.state, options.cluster, options.store.expiry)
                    : nullptr),
        archive(open_archive()),
        recorder(options.record.folder.empty()
                     ? nullptr
                     : std::make_unique<Recorder>(options.record, options.brains.load)),
        setup{options.host,
              options.brains.load.limits,
              options.brains.load.workers,
              options.brains.load.workers,
              descriptors.game_served,
              archive.get(),
              [this](HostedWorld& world) {
                if (recorder) recorder->follow(world);
              }},
        host(setup),
        game_port(game_port_setup()),
        admin_port(admin_port_setup()),
        console{with_threads(options.brains, setup.threads()), options.record.folder, options.project_name},
        router(std::in_place, all_routes(console, host, options), credentials, admin_names(options)) {}

  ~Parts() {
    stop();
    if (game_port_stopped.valid()) game_port_stopped.wait();
    host.stop();
  }

  // Ports stop first, and then whatever they may have set going. It waits for no stuck world.
  bool stop() {
    if (stopping.exchange(true)) return false;
    host.begin_stopping();
    const bool port_stopped = stop_game_port();
    admin_port.stop();
    router.reset();
    reload_thread.reset();
    // A tick that is still stuck counts against its version as a crash does.
    if (releases && host.status().stuck.empty()) releases->stop();
    return host.put_all_away() && port_stopped;
  }

  // The port joins its threads, one of which may be in a stuck tick.
  bool stop_game_port() {
    const Instant patience_ends = SteadyClock::now() + duration_of(options.network.shutdown_timeout);
    game_port_stopped = std::async(std::launch::async | std::launch::deferred, [this] { game_port.stop(); });
    while (game_port_stopped.wait_for(kStopPollInterval) == std::future_status::timeout) {
      if (SteadyClock::now() > patience_ends && !host.status().stuck.empty()) return false;
    }
    game_port_stopped.get();
    return true;
  }

  std::unique_ptr<WorldArchive> open_archive() {
    if (state.empty() && !cluster) return nullptr;
    VersionSource versions{[this](const std::string& hash) { return releases->recall(hash); },
                           [this] { releases->secure_versions(); }};
    if (cluster) return std::make_unique<WorldArchive>(cluster->store(), options.store, std::move(versions));
    return std::make_unique<WorldArchive>(open_folder_store(state), options.store, std::move(versions));
  }

  std::unique_ptr<VersionFiles> open_version_files() const {
    if (cluster) return cluster->version_files();
    return state.empty() ? nullptr : make_folder_version_files(state);
  }

  // It stays the same when a container or a service is restarted.
  std::string name_in_cluster() const {
    if (!cluster) return "";
    if (!options.cluster.advertise.host.empty()) return to_string(options.cluster.advertise);
    std::array<char, 256> host_name{};
    gethostname(host_name.data(), host_name.size() - 1);
    return fmt::format("{}:{}", host_name.data(), game_port.address().port);
  }

  void start() {
    admin_port.start();
    if (cluster) cluster->join(game_port.address(), credentials.tls());
    const ReloadOptions& reload = options.reload;
    watcher.emplace(options.brains.folders, duration_of(reload.quiet), duration_of(reload.poll),
                    reload.mode != "poll");
    releases.emplace(host, console.brains, reload, open_version_files(), name_in_cluster());
    reload_thread.emplace(*watcher, *releases);
    watch_credentials();
    const bool has_game_port = !options.listen.host.empty();
    if (has_game_port) game_port.start();
    router->open(view.emplace(AdminView{host, *releases, credentials, game_port, admin_port, stopping,
                                        options.brains.load.limits.file_bytes, reload.mode, recorder.get()}));
    if (!has_game_port) return;
    log_info("serving version {} on {}, with {}", releases->status().version(),
             to_string(game_port.address()), counted(setup.workers, "worker"));
  }

  void watch_credentials() {
    credentials_clock.set(SteadyClock::now() + duration_of(options.reload.poll), [this](Alarm) {
      credentials.refresh();
      watch_credentials();
    });
  }

  PortSetup port_setup(const char* name, const Address& address, bool has_token,
                       std::string_view token_flag) {
    PortSetup port{.name = name,
                   .address = address,
                   .handshake_timeout = options.network.handshake_timeout,
                   .idle_timeout = options.network.idle_timeout,
                   .shutdown_timeout = options.network.shutdown_timeout,
                   .tls = [this] { return credentials.tls(); }};
    if (!has_token && !options.access.insecure) {
      port.loopback_only =
          fmt::format("listening on {} needs {}, or --insecure", to_string(address), token_flag);
    }
    return port;
  }

  PortSetup game_port_setup() {
    PortSetup port = port_setup("game", options.listen, credentials.has(TokenKind::kGame), "--token-file");
    port.threads = setup.drivers;
    port.most_served = descriptors.game_served;
    port.most_open = descriptors.game_open;
    port.converse = [this](const Arrival& arrival) {
      SessionOptions session{arrival.peer};
      if (credentials.has(TokenKind::kGame)) {
        session.accepts_token = [this](std::string_view token) {
          return credentials.accepts(TokenKind::kGame, token);
        };
      }
      if (!arrival.has_room) {
        session.turned_away =
            Refusal{RefusalCode::kLimit,
                    fmt::format("the server is at its limit of {} connections (--max-connections)",
                                descriptors.game_served)};
      }
      return std::make_shared<Session>(host, host.driver_context(arrival.thread), std::move(session));
    };
    return port;
  }

  PortSetup admin_port_setup() {
    PortSetup port = port_setup("admin", options.admin, credentials.has_admin_tokens(), "--admin-token-file");
    port.most_served = descriptors.admin_served;
    port.most_open = descriptors.admin_open;
    port.converse = [this](const Arrival& arrival) {
      return make_http_conversation(
          [this, arrival](HttpRequest request, const HttpResponder& respond) {
            request.peer = arrival.peer;
            if (arrival.has_room) return router->handle(std::move(request), respond);
            respond(error_response(
                503, "the admin port is at its limit of connections (--max-admin-connections)"));
          },
          [this](const HttpRequest& head) { return router->body_limit(head); });
    };
    return port;
  }

  const ServerOptions options;
  std::atomic<bool> stopping = false;
  const std::string state;
  const DescriptorPlan descriptors;
  Credentials credentials;
  const std::unique_ptr<ClusterMember> cluster;
  const std::unique_ptr<WorldArchive> archive;
  const std::unique_ptr<Recorder> recorder;
  const HostSetup setup;
  WorldHost host;
  Port game_port;
  Port admin_port;
  std::optional<FileWatcher> watcher;
  std::optional<Releases> releases;
  std::optional<ReloadThread> reload_thread;
  Console console;
  std::optional<AdminView> view;
  std::optional<AdminRouter> router;
  AlarmClock credentials_clock;
  std::future<void> game_port_stopped;
};

Server::Server(const ServerOptions& options) : parts_(std::make_unique<Parts>(options)) { parts_->start(); }

Server::~Server() = default;

bool Server::stop() {
  if (parts_->stop()) return true;
  if (parts_->recorder) parts_->recorder->stop();
  return false;
}

Address Server::listen_address() const { return parts_->game_port.address(); }

Address Server::admin_address() const { return parts_->admin_port.address(); }

std::string Server::version() const { return parts_->releases->status().version(); }

Diagnostics Server::reload_errors() const { return parts_->releases->status().errors; }

void Server::reload() {
  parts_->credentials.refresh();
  parts_->releases->reload({parts_->releases->status().history.canary_worlds});
}

}  // namespace brainyard
