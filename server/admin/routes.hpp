// What the admin port can be asked.
#pragma once

#include <atomic>
#include <span>

#include "server/admin/gate.hpp"
#include "server/host/clock.hpp"

namespace brainyard {

class Port;
class Recorder;
class Releases;
class WorldHost;
struct Console;

// The parts of a running server that the routes look at and steer.
struct AdminView {
  WorldHost& host;
  Releases& releases;
  Credentials& credentials;
  const Port& game_port;
  const Port& admin_port;
  const std::atomic<bool>& stopping;
  Console& console;
  std::string reload_mode;
  const Recorder* recorder = nullptr;
  Instant started = SteadyClock::now();
};

struct AdminRoute {
  std::string_view method;
  std::string_view path;
  Right right;
  bool waits;  // For a load or for a world, so it needs a thread of its own.
  std::vector<std::string_view> parameters;
  // A UsageError is a 400.
  HttpResponse (*answer)(const AdminView&, const HttpRequest&);
  bool takes_file = false;  // As its body.
};

std::span<const AdminRoute> admin_routes();

// In the Prometheus text format.
std::string metrics_text(const AdminView& view);

}  // namespace brainyard
