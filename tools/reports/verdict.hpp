// Thresholds: reading them, and holding results against them.
#pragma once

#include <optional>

#include "core/load/strict_fields.hpp"
#include "tools/reports/comparison.hpp"

namespace brainyard::swarm {

struct Quantile {
  std::string_view name;  // With "_ms", it is a threshold's field.
  std::string_view label;
  std::uint64_t per_mille;
};

constexpr Quantile kQuantiles[] = {{"p50", "p50", 500}, {"p90", "p90", 900},    {"p95", "p95", 950},
                                   {"p99", "p99", 990}, {"p999", "p99.9", 999}, {"max", "max", 1000}};

std::vector<Threshold> read_thresholds(const StrictFields& fields, const Json& list);

struct Check {
  std::string subject;  // An action, "all actions" or "the run".
  std::string rule;     // "p99 at most 250 ms"
  std::string found;    // "431 ms"
  bool passed = false;
};

struct Verdict {
  std::vector<Check> checks;  // Each threshold, after any failure of the run itself.
  std::vector<std::string> warnings;
  bool passed = true;
  std::optional<Comparison> comparison;
};

Verdict judge(const BotResults& results);

// Three significant digits, or all those before the point.
std::string short_number(double number);
// "1,234,567"
std::string grouped(std::uint64_t count);
// A counter's amount: grouped if it is a count, and else with all its digits.
std::string amount_text(double amount);

}  // namespace brainyard::swarm
