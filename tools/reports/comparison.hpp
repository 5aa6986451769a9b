// A run beside an earlier one, action by action.
#pragma once

#include <array>
#include <optional>

#include "tools/reports/results.hpp"

namespace brainyard::swarm {

struct ComparedMeasure {
  std::string_view name;  // In JSON.
  std::string_view label;
  bool more_is_worse;
};

constexpr std::array<ComparedMeasure, 6> kComparedMeasures = {{{"per_second", "A second", false},
                                                               {"p50_ms", "p50 ms", true},
                                                               {"p95_ms", "p95 ms", true},
                                                               {"p99_ms", "p99 ms", true},
                                                               {"failed_percent", "Failed %", true},
                                                               {"error_percent", "Errors %", true}}};

// A side is absent if that run has no such figure.
struct Change {
  // Whether it has grown, or shrunk, by more than a tenth.
  bool rose() const { return before && now && *now > *before * 1.1; }
  bool fell() const { return before && now && *now < *before * 0.9; }
  // "1.20 -> 1.80 (+50%)"
  std::string text() const;

  std::optional<double> before;
  std::optional<double> now;
};

struct ComparedAction {
  std::string action;  // Empty for all together, which comes last.
  std::array<Change, kComparedMeasures.size()> changes;
};

struct Comparison {
  RunDetails earlier_run;
  std::uint64_t earlier_peak_bots = 0;
  std::vector<ComparedAction> actions;
};

Comparison compare_results(const BotResults& earlier, const BotResults& now);

}  // namespace brainyard::swarm
