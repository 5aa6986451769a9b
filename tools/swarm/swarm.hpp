// A load test: plays the game's side of a workload against a server, and measures the replies.
#pragma once

#include <string>

#include "base/settings/settings.hpp"
#include "tools/reports/latencies.hpp"
#include "tools/swarm/skirmish.hpp"

namespace brainyard::swarm {

struct SwarmOptions {
  Address server{"127.0.0.1", 7400};
  std::string token;
  std::string encoding = "protobuf";  // Or "json".
  std::string workload = "skirmish";
  std::string tree;
  std::uint64_t agents = 10000;
  std::uint64_t worlds = 1;       // At most `agents`.
  std::uint64_t connections = 1;  // At most `worlds`.
  double hz = 10;                 // 0 goes as fast as replies come.
  double seconds = 10;
  std::uint64_t ticks = 0;  // If not 0, it takes the place of `seconds`.
  double timeout = 60;
};

// The first tick spawns the agents. Its commands are checked, but it is timed apart from the rest.
struct SwarmResult {
  std::uint64_t ticks = 0;
  double spawn_seconds = 0;
  double seconds = 0;
  Latencies latencies;             // Of each world's reply, from when its tick was due.
  std::uint64_t missed_ticks = 0;  // Ticks whose last reply came after the next tick was due.
  CommandCounts counts;
  std::uint64_t errors = 0;
  std::string first_error;
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;

  bool passed() const { return counts.right() && errors == 0; }
};

// Throws if the server cannot be reached, refuses a request or lacks the tree.
SwarmResult run_swarm(const SwarmOptions& options);

std::string text_report(const SwarmOptions& options, const SwarmResult& result);
std::string json_report(const SwarmOptions& options, const SwarmResult& result);

}  // namespace brainyard::swarm
