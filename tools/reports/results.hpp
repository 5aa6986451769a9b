// What a run of bots measured. Results add up: those of threads into a run's, and those of runs into one
// report.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/reports/latencies.hpp"

namespace brainyard::swarm {

constexpr std::uint64_t kMostReportBytes = 64 << 20;  // Of a stored report, and of a scenario file.

// The actions that open connections, such as tcp_connect, end with this.
constexpr std::string_view kConnectSuffix = "_connect";
// The kinds of error that every run is judged on.
constexpr std::string_view kBadMessage = "bad_message";
constexpr std::string_view kAdapterFault = "adapter_fault";
constexpr std::string_view kTreeFault = "tree_fault";

struct ActionResults {
  void add(const ActionResults& other);
  // Of `count`.
  double percent(std::uint64_t part) const {
    return 100 * static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(count, 1));
  }
  // Whether the game ever answered with a yes.
  bool ever_succeeded() const { return latencies.count() > held_back + failed + errors; }

  std::uint64_t count = 0;
  std::uint64_t failed = 0;      // The game said no, as games do.
  std::uint64_t errors = 0;      // The unanswered among them.
  std::uint64_t unanswered = 0;  // In `latencies`, each has waited the whole timeout.
  std::uint64_t held_back = 0;   // Never sent, as the bot was waiting. In `latencies`, but not in `count`.
  Latencies latencies;
};

struct ErrorResults {
  std::uint64_t count = 0;
  std::string example;
};

struct Interval {
  static constexpr unsigned kKeptBits = 5;  // Fine enough for a plot.
  static constexpr std::size_t kMostActions = 32;

  // Null once the interval holds kMostActions others.
  Latencies* latencies_of(std::string_view action);

  std::uint64_t bots = 0;  // The most that were connected.
  std::uint64_t actions = 0;
  std::uint64_t errors = 0;
  Latencies latencies{kKeptBits};  // Of the actions that were due in it.
  std::uint64_t failed = 0;
  std::map<std::string, Latencies, std::less<>> by_action;
};

struct Timeline {
  static constexpr std::uint64_t kShortestIntervalMs = 250;  // The others are its doublings.
  static constexpr std::uint64_t kMostIntervals = 400;

  Interval& at(double seconds);
  void add(Timeline other);
  void double_intervals();
  std::uint64_t end_unix_ms() const { return start_unix_ms + interval_ms * intervals.size(); }

  std::uint64_t start_unix_ms = 0;
  std::uint64_t interval_ms = kShortestIntervalMs;
  std::vector<Interval> intervals;
};

struct RunDetails {
  std::string id;  // Random, so that no run is merged twice.
  std::string name;
  std::string machine;
  std::string target;
  std::uint64_t start_unix_ms = 0;
  double seconds = 0;
  std::uint64_t bots = 0;
  bool finished = false;
};

struct Threshold {
  bool operator==(const Threshold&) const = default;

  std::string action;  // Empty for all together.
  std::string measure;
  double limit = 0;
};

struct BotResults {
  void add(const BotResults& other);
  // With every error, whether or not it belongs to an action.
  ActionResults total() const;
  std::uint64_t peak_bots() const;
  double seconds() const;  // From the first start to the last end.

  std::vector<RunDetails> runs;
  std::vector<Threshold> thresholds;
  std::map<std::string, ActionResults, std::less<>> actions;
  std::map<std::string, ErrorResults, std::less<>> errors;  // By kind.
  std::map<std::string, double, std::less<>> counters;      // The adapter's own.
  Latencies lag;                                            // How late the swarm's own ticks ended.
  Timeline timeline;
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
};

}  // namespace brainyard::swarm
