// What the admin port can be asked.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "base/threads/clock.hpp"
#include "server/admin/gate.hpp"

namespace brainyard {

class Port;
class Recorder;
class Releases;
class WorldHost;

// The parts of a running server that the routes look at and steer.
struct AdminView {
  WorldHost& host;
  Releases& releases;
  Credentials& credentials;
  const Port& game_port;
  const Port& admin_port;
  const std::atomic<bool>& stopping;
  std::uint64_t file_bytes;  // The most that a route takes as a file.
  std::string reload_mode;
  const Recorder* recorder = nullptr;
  Instant started = SteadyClock::now();
};

struct AdminRoute {
  std::string_view method;
  std::string path;
  Right right;
  bool waits;  // For a load or for a world, so it needs a thread of its own.
  std::vector<std::string_view> parameters;
  // A UsageError is a 400.
  std::function<HttpResponse(const AdminView&, const HttpRequest&)> answer;
  bool takes_file = false;  // As its body.
};

std::vector<AdminRoute> admin_routes();

// In the Prometheus text format.
std::string metrics_text(const AdminView& view);

}  // namespace brainyard
