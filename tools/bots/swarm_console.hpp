// `swarm --admin`: a server with no game port, whose worlds are the bots' brains, and with the swarm's own
// routes.
#pragma once

#include <deque>
#include <mutex>

#include "server/server.hpp"
#include "tools/bots/bot_thread.hpp"
#include "tools/bots/run_bots.hpp"

namespace brainyard {
struct HttpRequest;
}

namespace brainyard::swarm {

class SwarmConsole {
 public:
  // Throws if the files do not load or lack a tree of the plan, or the address cannot be used.
  SwarmConsole(const Plan& plan, const BotOptions& options);

  // It must not outlast this.
  std::shared_ptr<BrainWorld> make_world(std::size_t thread);
  // Shows these threads for as long as the result is kept. They must have their start time, and not run yet.
  std::shared_ptr<void> show(std::deque<BotThread>& threads);

 private:
  struct Figures {
    BotResults totals;
    std::uint64_t bots = 0;
    double seconds = 0;
  };

  ServerOptions server_options(const BotOptions& options);
  void add_routes(std::vector<AdminRoute>& routes);
  Figures figures();
  Value packets(const HttpRequest& request);

  const Plan& plan_;
  std::mutex mutex_;
  std::deque<BotThread>* threads_ = nullptr;
  WorldHost* host_ = nullptr;
  Server server_;
};

}  // namespace brainyard::swarm
