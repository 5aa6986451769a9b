// What the benchmark programs share: their command line, clocks, rounds and report.
#pragma once

#include <cstdint>
#include <ctime>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/tick_output.hpp"

namespace brainyard::bench {

struct Options {
  std::size_t rounds = 5;
  bool quick = false;  // Tiny sizes, which check the answers and measure nothing.
  bool json = false;
  std::string recording;  // A file to write the workload to, for the npm peer.
  std::uint16_t port = 0;
  int server_pid = 0;

  std::size_t size(std::size_t full, std::size_t tiny) const { return quick ? tiny : full; }
};

using Figures = std::map<std::string, double>;

struct Workload {
  std::string_view name;
  Figures (*run)(const Options&);
};

// Runs the workloads that the command line names, and returns the exit status.
int run_workloads(std::span<const char* const> arguments, std::span<const Workload> workloads);

double nanoseconds_on(clockid_t clock);

template <class Work>
double nanoseconds_of(Work&& work, clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
  const double start = nanoseconds_on(clock);
  work();
  return nanoseconds_on(clock) - start;
}

double percentile(std::vector<double> samples, double fraction);

// Calls `round` several times, and gives each figure's median. Contenders take turns inside a round.
Figures median_of_rounds(const Options& options, const std::function<Figures()>& round);

// Commands by action, with cancellations under "cancel".
using Counts = std::map<std::string, std::uint64_t>;

// These throw std::runtime_error: at an error in the tick, and at a difference.
void count_commands(const TickOutput& output, Counts& counts);
void expect_counts(std::string_view contender, const Counts& counts, const Counts& right);

}  // namespace brainyard::bench
