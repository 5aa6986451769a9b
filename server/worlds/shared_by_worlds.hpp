// What the worlds of one server have in common. Only this folder sees it, and any thread may use it.
#pragma once

#include <atomic>

#include "server/storage/world_archive.hpp"
#include "server/worlds/deployment.hpp"
#include "server/worlds/host_threads.hpp"
#include "server/worlds/mailboxes.hpp"
#include "server/worlds/memory_bound.hpp"
#include "server/worlds/ownership.hpp"
#include "server/worlds/quota.hpp"
#include "server/worlds/tick_reports.hpp"
#include "server/worlds/unanswered.hpp"
#include "server/worlds/watchdog.hpp"

namespace brainyard {

struct SharedByWorlds {
  bool in_cluster() const { return setup.archive && setup.archive->shared(); }
  bool takes_no_worlds() const { return draining || stopping; }
  bool handing_over() const { return draining && in_cluster(); }

  const HostSetup setup;
  std::atomic<bool> draining = false;
  std::atomic<bool> stopping = false;
  Quota worlds{setup.options.worlds};
  Quota agents{setup.options.agents};
  MemoryBound memory{{setup.options.memory_bytes}};
  UnansweredSurvey unanswered;
  CurrentDeployment deployment;
  RetiredEpochs epochs;
  TickReports reports{setup.options.brain_log_rate};
  Mailboxes mailboxes{*this};
  HostThreads threads{setup};
  Watchdog watchdog{setup, threads};
};

}  // namespace brainyard
