#include <fmt/core.h>

#include <cmath>
#include <map>

#include "base/text/json_fields.hpp"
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

Value rounded(double number) { return Value::number(std::round(number * 1000) / 1000); }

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
  std::map<std::string_view, double> latency;
  for (const Percentile& percentile : kPercentiles)
    latency[percentile.name] = result.latencies.milliseconds_at(percentile.per_mille);
  std::map<std::string_view, std::uint64_t> received, expected;
  for (std::size_t action = 0; action < kActions.size(); ++action) {
    received[kActions[action]] = result.counts.received[action];
    expected[kActions[action]] = result.counts.expected[action];
  }
  Value report = json_object({{"workload", options.workload},
                              {"encoding", options.encoding},
                              {"agents", options.agents},
                              {"worlds", options.worlds},
                              {"connections", options.connections},
                              {"hz", options.hz},
                              {"ticks", result.ticks},
                              {"missed_ticks", result.missed_ticks},
                              {"seconds", rounded(result.seconds)},
                              {"spawn_ms", rounded(result.spawn_seconds * 1000)},
                              {"agent_ticks_per_second", agent_ticks_a_second(options, result)},
                              {"latency_ms", json_map(latency, rounded)},
                              {"commands", json_map(received, Value::unsigned_integer)},
                              {"expected", json_map(expected, Value::unsigned_integer)},
                              {"unexpected_commands", result.counts.unexpected},
                              {"errors", result.errors},
                              {"bytes_sent", result.bytes_sent},
                              {"bytes_received", result.bytes_received},
                              {"passed", result.passed()}});
  if (result.errors)
    report = report.with_field(Value::string("first_error"), Value::string(result.first_error));
  return to_json(report) + "\n";
}

}  // namespace brainyard::swarm
