// Plays a plan against a game server, and shows its progress.
#pragma once

#include "base/project/brain_options.hpp"
#include "server/net/access_options.hpp"
#include "tools/bots/net/destination.hpp"
#include "tools/bots/plan.hpp"

namespace brainyard::swarm {

// Whom bots trust, and what they show.
struct BotTlsOptions {
  void declare(Settings& settings);
  TlsContext make_context() const;

  std::string ca;
  std::string cert;
  std::string key;
  bool skips_verifying = false;
};

struct BotOptions {
  GameUrl target;
  BotTlsOptions tls;
  BrainOptions brains;
  Address admin;  // With no host, there is no console.
  AccessOptions access;
  std::uint64_t first_bot = 1;
  double progress_seconds = 1;  // 0 for none.
};

// Throws before any bot connects if the files, the address or the limit on descriptors will not do.
// SIGINT and SIGTERM end the run early, with results.
BotResults run_bots(const Plan& plan, const BotOptions& options);

}  // namespace brainyard::swarm
