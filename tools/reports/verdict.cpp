#include "tools/reports/verdict.hpp"

#include <fmt/core.h>

#include "base/settings/settings.hpp"
#include "core/load/fields.hpp"
#include "core/value/text.hpp"

namespace brainyard::swarm {
namespace {

const Quantile* quantile_measured_by(std::string_view measure) {
  for (const Quantile& quantile : kQuantiles) {
    if (measure == std::string(quantile.name) + "_ms") return &quantile;
  }
  return nullptr;
}

Check check_threshold(const Threshold& threshold, const ActionResults& action) {
  const double limit = threshold.limit;
  const auto count = static_cast<double>(action.count), errors = static_cast<double>(action.errors);
  Check check{threshold.action.empty() ? "all actions" : threshold.action};
  if (const Quantile* quantile = quantile_measured_by(threshold.measure)) {
    const double wait = action.latencies.milliseconds_at(quantile->per_mille);
    const bool timed = action.latencies.count() > 0;
    return {check.subject, fmt::format("{} at most {} ms", quantile->label, limit),
            timed ? short_number(wait) + " ms" : "none was timed", timed && wait <= limit};
  }
  if (threshold.measure == "min_count")
    return {check.subject, fmt::format("at least {} sent", limit), grouped(action.count), count >= limit};
  if (threshold.measure == "errors")
    return {check.subject, fmt::format("at most {} errors", limit), grouped(action.errors), errors <= limit};
  const double percent = 100 * errors / std::max(count, 1.0);
  return {check.subject, fmt::format("at most {}% errors", limit), short_number(percent) + "%",
          percent <= limit};
}

void check_run(const BotResults& results, std::vector<Check>& checks) {
  if (results.peak_bots() == 0) checks.push_back({"the run", "a bot connects", "none did"});
  for (const std::string_view kind : {kAdapterFault, kTreeFault}) {
    if (const auto faults = results.errors.find(kind); faults != results.errors.end())
      checks.push_back({"the run", fmt::format("no {}", kind), grouped(faults->second.count)});
  }
  if (std::any_of(results.runs.begin(), results.runs.end(),
                  [](const RunDetails& run) { return !run.finished; }))
    checks.push_back({"the run", "reaches its end", "it was cut short"});
}

std::vector<std::string> warnings_about(const BotResults& results) {
  constexpr double kNoticeableLagMs = 50;
  std::vector<std::string> warnings;
  if (const double lag = results.lag.milliseconds_at(1000); lag > kNoticeableLagMs) {
    warnings.push_back(fmt::format(
        "The swarm itself ran up to {} ms late, which the latencies include. If that matters, give it more "
        "--threads or more machines.",
        short_number(lag)));
  }
  double last_start = 0, first_end = 1e300;
  for (const RunDetails& run : results.runs) {
    const double start = static_cast<double>(run.start_unix_ms) / 1000;
    last_start = std::max(last_start, start);
    first_end = std::min(first_end, start + run.seconds);
  }
  if (last_start > first_end)
    warnings.emplace_back("By their machines' clocks, these runs were never all under way at once.");
  return warnings;
}

}  // namespace

std::vector<Threshold> read_thresholds(const StrictFields& fields, const Json& list) {
  std::vector<Threshold> thresholds;
  for (const Json& item : StrictFields::list(list)) {
    fields.allow_only(item, "a threshold",
                      {"action", "p50_ms", "p90_ms", "p95_ms", "p99_ms", "p999_ms", "max_ms", "errors",
                       "error_percent", "min_count"});
    const std::size_t before = thresholds.size();
    for (const Json& member : item.items) {
      const std::string measure = to_text(member.key);
      if (measure == "action" || member.is_null()) continue;
      const double limit = fields.number(member, 0, measure == "error_percent" ? 100 : 1e12);
      thresholds.push_back({std::string(trim_spaces(fields.text(item["action"]))), measure, limit});
    }
    if (thresholds.size() == before) fields.refuse(item, "a threshold needs a limit, such as 'p99_ms'");
  }
  return thresholds;
}

Verdict judge(const BotResults& results) {
  Verdict verdict{{}, warnings_about(results)};
  check_run(results, verdict.checks);
  const ActionResults total = results.total();
  std::vector<std::string_view> names;
  names.reserve(results.actions.size());
  for (const auto& action : results.actions) names.emplace_back(action.first);
  for (const Threshold& threshold : results.thresholds) {
    const auto action = results.actions.find(threshold.action);
    const bool seen = action != results.actions.end();
    Check check = check_threshold(threshold, seen ? action->second : total);
    if (!seen && !threshold.action.empty()) {
      check.passed = false;
      check.found = "no bot sent it." + suggest(threshold.action, names);
    }
    verdict.checks.push_back(std::move(check));
  }
  for (const Check& check : verdict.checks) verdict.passed = verdict.passed && check.passed;
  return verdict;
}

std::string short_number(double number) {
  if (number >= 99.95) return fmt::format("{:.0f}", number);
  if (number >= 9.995) return fmt::format("{:.1f}", number);
  if (number >= 0.01) return fmt::format("{:.2f}", number);
  return fmt::format("{:.1g}", number);
}

std::string grouped(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

}  // namespace brainyard::swarm
