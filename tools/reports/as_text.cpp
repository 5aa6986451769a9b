#include <fmt/core.h>

#include "base/log/log.hpp"
#include "tools/reports/formats.hpp"

namespace brainyard::swarm {
namespace {

std::string action_line(std::string_view name, std::size_t width, const ActionResults& action) {
  std::string line = fmt::format("{:<{}}{:>12}{:>10}{:>10}", printable(name), width, grouped(action.count),
                                 grouped(action.failed), grouped(action.errors));
  for (const Quantile& quantile : kQuantiles) {
    const bool timed = action.latencies.count() > 0;
    line += fmt::format("{:>8}",
                        timed ? short_number(action.latencies.milliseconds_at(quantile.per_mille)) : "-");
  }
  return line + "\n";
}

std::string failures_text(const BotResults& results) {
  std::string text;
  for (const auto& [name, action] : results.actions) {
    if (action.failed == 0) continue;
    text += printable(fmt::format("failed {} x {}: {}% of those sent", name, grouped(action.failed),
                                  short_number(action.percent(action.failed)))) +
            "\n";
  }
  for (const auto& [kind, error] : results.errors)
    text += printable(fmt::format("error {} x {}: {}", kind, grouped(error.count), error.example)) + "\n";
  return text.empty() ? text : text + "\n";
}

std::string comparison_text(const Comparison& comparison) {
  std::string text =
      printable(fmt::format("Compared with {}, which had {} bots at the peak:", comparison.earlier_run.name,
                            grouped(comparison.earlier_peak_bots))) +
      "\n";
  for (const ComparedAction& compared : comparison.actions) {
    text += "  " + (compared.action.empty() ? "all actions" : printable(compared.action));
    for (std::size_t index = 0; index < kComparedMeasures.size(); ++index)
      text += fmt::format("{} {} {}", index == 0 ? ':' : ',', kComparedMeasures[index].name,
                          compared.changes[index].text());
    text += "\n";
  }
  return text;
}

}  // namespace

std::string results_as_text(const BotResults& results, const Verdict& verdict) {
  const ActionResults total = results.total();
  std::string text;
  for (const RunDetails& run : results.runs) {
    text += printable(fmt::format("{}: {} bots on {} against {} for {:.1f} s", run.name, grouped(run.bots),
                                  run.machine, run.target, run.seconds)) +
            "\n";
  }
  text += fmt::format(
      "{} connected at the peak; {:.0f} actions a second; {:.1f} MB sent, {:.1f} MB received\n\n",
      grouped(results.peak_bots()), static_cast<double>(total.count) / std::max(results.seconds(), 0.001),
      static_cast<double>(results.bytes_sent) / 1e6, static_cast<double>(results.bytes_received) / 1e6);
  text += failures_text(results);

  std::size_t width = 12;
  for (const auto& action : results.actions) width = std::max(width, action.first.size() + 1);
  text += fmt::format("{:<{}}{:>12}{:>10}{:>10}", "action", width, "count", "failed", "errors");
  for (const Quantile& quantile : kQuantiles) text += fmt::format("{:>8}", quantile.label);
  text += "  ms from when due\n";
  for (const auto& [name, action] : results.actions) text += action_line(name, width, action);
  text += action_line("all actions", width, total) + "\n";

  if (total.unanswered > 0)
    text +=
        fmt::format("{} unanswered actions count as having waited the timeout.\n", grouped(total.unanswered));
  if (total.held_back > 0)
    text += fmt::format("{} actions that waiting bots held back count too.\n", grouped(total.held_back));
  for (const auto& [name, amount] : results.counters)
    text += printable(fmt::format("counter {}: {}", name, amount_text(amount))) + "\n";
  if (verdict.comparison) text += comparison_text(*verdict.comparison);
  for (const std::string& warning : verdict.warnings) text += printable(warning) + "\n";
  for (const Check& check : verdict.checks) {
    text += printable(fmt::format("{:<6}{}: {}: {}", check.passed ? "ok" : "FAIL", check.subject, check.rule,
                                  check.found)) +
            "\n";
  }
  if (!verdict.passed) return text + "FAILED\n";
  return text + (results.thresholds.empty() ? "Passed, with no thresholds set.\n" : "Passed.\n");
}

}  // namespace brainyard::swarm
