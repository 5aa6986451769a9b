#include "tools/reports/verdict.hpp"

#include <fmt/core.h>

#include <cmath>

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
  const bool of_failed = threshold.measure == "failed_percent";
  const double percent = action.percent(of_failed ? action.failed : action.errors);
  return {check.subject, fmt::format("at most {}% {}", limit, of_failed ? "failed" : "errors"),
          short_number(percent) + "%", percent <= limit};
}

// Whether a threshold on this action, or on all, says how many failures or errors the run may have.
bool has_limit(const BotResults& results, std::string_view action, std::string_view measure_start) {
  return std::any_of(results.thresholds.begin(), results.thresholds.end(), [&](const Threshold& threshold) {
    return (threshold.action.empty() || threshold.action == action) &&
           threshold.measure.starts_with(measure_start);
  });
}

// A game that accepts connections and then refuses or ignores everything has not been tested.
void check_any_success(const BotResults& results, std::vector<Check>& checks) {
  std::uint64_t unjudged = 0;
  for (const auto& [name, action] : results.actions) {
    if (name.ends_with(kConnectSuffix)) continue;
    if (action.ever_succeeded()) return;
    unjudged += has_limit(results, name, "failed") ? 0 : action.failed;
    unjudged += has_limit(results, name, "error") ? 0 : action.errors;
  }
  if (unjudged > 0) checks.push_back({"the run", "an action succeeds", "none did"});
}

void check_run(const BotResults& results, std::vector<Check>& checks) {
  if (results.peak_bots() == 0) checks.push_back({"the run", "a bot connects", "none did"});
  for (const std::string_view kind : {kAdapterFault, kTreeFault}) {
    if (const auto faults = results.errors.find(kind); faults != results.errors.end())
      checks.push_back({"the run", fmt::format("no {}", kind), grouped(faults->second.count)});
  }
  if (const auto bad = results.errors.find(kBadMessage);
      bad != results.errors.end() && !has_limit(results, "", "error"))
    checks.push_back({"the run", fmt::format("no {}", kBadMessage), grouped(bad->second.count)});
  if (results.peak_bots() > 0) check_any_success(results, checks);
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
  for (const auto& [name, action] : results.actions) {
    if (results.thresholds.empty() && action.count > 0 && action.failed + action.errors >= action.count)
      warnings.push_back(fmt::format("No '{}' succeeded, of {} sent.", name, grouped(action.count)));
  }
  return warnings;
}

}  // namespace

std::vector<Threshold> read_thresholds(const StrictFields& fields, const Json& list) {
  std::vector<Threshold> thresholds;
  for (const Json& item : StrictFields::list(list)) {
    fields.allow_only(item, "a threshold",
                      {"action", "p50_ms", "p90_ms", "p95_ms", "p99_ms", "p999_ms", "max_ms", "errors",
                       "error_percent", "failed_percent", "min_count"});
    const std::size_t before = thresholds.size();
    for (const Json& member : item.items) {
      const std::string measure = to_text(member.key);
      if (measure == "action" || member.is_null()) continue;
      const double limit = fields.number(member, 0, measure.ends_with("_percent") ? 100 : 1e12);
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

std::string amount_text(double amount) {
  const bool is_count = amount >= 0 && amount < 0x1p63 && amount == std::floor(amount);
  return is_count ? grouped(static_cast<std::uint64_t>(amount)) : fmt::format("{}", amount);
}

}  // namespace brainyard::swarm
