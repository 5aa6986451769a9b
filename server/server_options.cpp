#include "server/server_options.hpp"

#include <algorithm>

#include "base/threads/resources.hpp"
#include "server/worlds/host_setup.hpp"

namespace brainyard {
namespace {

constexpr std::uint64_t kLeastScriptBytes = 32 << 20;

// Worlds get half of the memory, and the Lua VMs of one version a third. The rest is for messages and
// checkpoints.
void share_out_memory(std::uint64_t bytes, const Settings& settings, ServerOptions& options) {
  if (!settings.given("max-memory-bytes")) options.host.memory_bytes = bytes / 2;
  if (settings.given("max-script-bytes")) return;
  const std::size_t threads = options.brains.load.workers;
  const std::uint64_t each = bytes / 3 / HostSetup{.workers = threads, .drivers = threads}.threads();
  std::uint64_t& limit = options.brains.load.limits.script_bytes;
  limit = std::min(limit, std::max(each, kLeastScriptBytes));
}

}  // namespace

void ServerOptions::declare(Settings& settings) {
  settings.address("listen", "Where games connect; port 0 picks a free one", listen);
  settings.address("admin", "The admin port (HTTP)", admin);
  settings.text("state", "DIR|URL|none", "Where worlds and the history of versions are stored", state);
  settings.number("linger", "SECONDS", "How long a world stays in memory without a connection", host.linger);
  settings.number("stuck-after", "SECONDS", "How long a tick may run before its world counts as stuck",
                  host.stuck_after, 0.1);
  brains.declare(settings, available_processors());
  access.declare(settings);
  reload.declare(settings);
  store.declare(settings);
  record.declare(settings);
  cluster.declare(settings);
  network.declare(settings);
  host.declare(settings);
  settings.after_parsing([this, &settings] {
    if (const std::optional<std::uint64_t> bytes = available_memory_bytes())
      share_out_memory(*bytes, settings, *this);
  });
}

}  // namespace brainyard
