#include <fmt/core.h>

#include <cmath>

#include "core/value/text.hpp"
#include "tools/swarm/swarm.hpp"

namespace brainyard::swarm {
namespace {

struct Percentile {
  std::string_view name;
  std::uint64_t per_mille;
};

constexpr Percentile kPercentiles[] = {
    {"p50", 500}, {"p90", 900}, {"p99", 990}, {"p999", 999}, {"max", 1000}};

double agent_ticks_a_second(const SwarmOptions& options, const SwarmResult& result) {
  if (result.ticks < 2) return 0;
  return std::round(static_cast<double>(options.agents) * static_cast<double>(result.ticks - 1) /
                    result.seconds);
}

class ReportObject {
 public:
  void add(std::string_view name, Value value) {
    entries_.push_back({Value::string(name), std::move(value)});
  }
  void count(std::string_view name, std::uint64_t number) { add(name, Value::unsigned_integer(number)); }
  void measure(std::string_view name, double number) {
    add(name, Value::number(std::round(number * 1000) / 1000));
  }
  Value finish() { return Value::map(std::move(entries_)); }

 private:
  std::vector<MapEntry> entries_;
};

}  // namespace

std::string text_report(const SwarmOptions& options, const SwarmResult& result) {
  std::string text = fmt::format("{} over {}: agents {}, worlds {}, connections {}, {}\n", options.workload,
                                 options.encoding, options.agents, options.worlds, options.connections,
                                 options.hz == 0 ? "unpaced" : fmt::format("{} Hz", options.hz));
  text += fmt::format("ticks       {} in {:.2f} s, {} missed; the first, which spawns, took {:.1f} ms\n",
                      result.ticks, result.seconds, result.missed_ticks, result.spawn_seconds * 1000);
  text += fmt::format("throughput  {:.0f} agent-ticks a second; {:.1f} MB sent, {:.1f} MB received\n",
                      agent_ticks_a_second(options, result), static_cast<double>(result.bytes_sent) / 1e6,
                      static_cast<double>(result.bytes_received) / 1e6);
  text += "latency ms";
  for (const Percentile& percentile : kPercentiles) {
    text +=
        fmt::format("  {} {:.2f}", percentile.name, result.latencies.milliseconds_at(percentile.per_mille));
  }
  text += fmt::format("\n\n{:<10}{:>14}{:>14}\n", "command", "received", "right answer");
  const CommandCounts& counts = result.counts;
  for (std::size_t action = 0; action < kActions.size(); ++action) {
    text += fmt::format("{:<10}{:>14}{:>14}\n", kActions[action], counts.received[action],
                        counts.expected[action]);
  }
  if (counts.unexpected)
    text += fmt::format("{} commands were not due from their agents\n", counts.unexpected);
  if (result.errors)
    text += fmt::format("{}; the first: {}\n", counted(result.errors, "error"),
                        to_json(Value::string(result.first_error)));
  return text + (counts.right() ? "The command counts are right.\n" : "The command counts are WRONG.\n");
}

std::string json_report(const SwarmOptions& options, const SwarmResult& result) {
  ReportObject latency, received, expected, report;
  for (const Percentile& percentile : kPercentiles) {
    latency.measure(percentile.name, result.latencies.milliseconds_at(percentile.per_mille));
  }
  for (std::size_t action = 0; action < kActions.size(); ++action) {
    received.count(kActions[action], result.counts.received[action]);
    expected.count(kActions[action], result.counts.expected[action]);
  }
  report.add("workload", Value::string(options.workload));
  report.add("encoding", Value::string(options.encoding));
  report.count("agents", options.agents);
  report.count("worlds", options.worlds);
  report.count("connections", options.connections);
  report.add("hz", Value::number(options.hz));
  report.count("ticks", result.ticks);
  report.count("missed_ticks", result.missed_ticks);
  report.measure("seconds", result.seconds);
  report.measure("spawn_ms", result.spawn_seconds * 1000);
  report.measure("agent_ticks_per_second", agent_ticks_a_second(options, result));
  report.add("latency_ms", latency.finish());
  report.add("commands", received.finish());
  report.add("expected", expected.finish());
  report.count("unexpected_commands", result.counts.unexpected);
  report.count("errors", result.errors);
  if (result.errors) report.add("first_error", Value::string(result.first_error));
  report.count("bytes_sent", result.bytes_sent);
  report.count("bytes_received", result.bytes_received);
  report.add("passed", Value::boolean(result.passed()));
  return to_json(report.finish()) + "\n";
}

}  // namespace brainyard::swarm
