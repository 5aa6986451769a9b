// The stored format. tests/fixtures/swarm-report-1 holds files that must stay readable.
#include <fmt/core.h>

#include <cmath>

#include "base/files/files.hpp"
#include "base/text/json_fields.hpp"
#include "core/value/text.hpp"
#include "tools/reports/formats.hpp"

namespace brainyard::swarm {
namespace {

constexpr std::string_view kReportKind = "brainyard-swarm-report";
constexpr std::uint64_t kReportFormat = 1;
// Far beyond any run, and small enough to add up.
constexpr std::uint64_t kMostCounted = 1ULL << 46;
constexpr std::uint64_t kLongestNanos = 1ULL << 56;

double thousandths(double number) { return std::round(number * 1000) / 1000; }

Value histogram_value(const Latencies& latencies) {
  std::vector<Value> buckets;
  latencies.for_each([&](std::chrono::nanoseconds wait, std::uint64_t count) {
    buckets.push_back(Value::list({Value::integer(wait.count()), Value::unsigned_integer(count)}));
  });
  return Value::list(std::move(buckets));
}

Value quantiles_value(const Latencies& latencies) {
  if (latencies.count() == 0) return {};
  std::vector<MapEntry> entries;
  for (const Quantile& quantile : kQuantiles) {
    entries.push_back({Value::string(quantile.name),
                       Value::number(thousandths(latencies.milliseconds_at(quantile.per_mille)))});
  }
  return Value::map(std::move(entries));
}

Value action_value(const ActionResults& action) {
  return json_object({{"count", action.count},
                      {"failed", action.failed},
                      {"errors", action.errors},
                      {"unanswered", action.unanswered},
                      {"held_back", action.held_back},
                      {"latency_ms", quantiles_value(action.latencies)},
                      {"histogram", histogram_value(action.latencies)}});
}

Value run_value(const RunDetails& run) {
  return json_object({{"id", run.id},
                      {"name", run.name},
                      {"machine", run.machine},
                      {"target", run.target},
                      {"start_unix_ms", run.start_unix_ms},
                      {"seconds", thousandths(run.seconds)},
                      {"bots", run.bots},
                      {"finished", run.finished}});
}

Value interval_value(const Interval& interval) {
  return json_object({{"bots", interval.bots},
                      {"actions", interval.actions},
                      {"errors", interval.errors},
                      {"histogram", histogram_value(interval.latencies)}});
}

Value threshold_value(const Threshold& threshold) {
  return json_object({{"action", text_or_null(threshold.action)}, {threshold.measure, threshold.limit}});
}

Value check_value(const Check& check) {
  return json_object(
      {{"subject", check.subject}, {"rule", check.rule}, {"found", check.found}, {"passed", check.passed}});
}

Value error_value(const ErrorResults& error) {
  return json_object({{"count", error.count}, {"example", error.example}});
}

// Beside `timeline`, so that a report of 0.1.0 is written again exactly as it was.
Value timeline_details_value(const Timeline& timeline) {
  std::map<std::string, std::vector<Value>> actions;
  for (std::size_t index = 0; index < timeline.intervals.size(); ++index) {
    for (const auto& [name, latencies] : timeline.intervals[index].by_action)
      actions.try_emplace(name, timeline.intervals.size(), Value::list({})).first->second[index] =
          histogram_value(latencies);
  }
  const auto failed_in = [](const Interval& interval) { return Value::unsigned_integer(interval.failed); };
  return json_object(
      {{"failed", json_list(timeline.intervals, failed_in)}, {"actions", json_map(actions, Value::list)}});
}

Value compared_value(const ComparedAction& compared) {
  const auto side = [](const std::optional<double>& figure) {
    return figure ? Value::number(thousandths(*figure)) : Value();
  };
  std::vector<MapEntry> entries = {{Value::string("action"), text_or_null(compared.action)}};
  for (std::size_t index = 0; index < kComparedMeasures.size(); ++index) {
    const Change& change = compared.changes[index];
    entries.push_back({Value::string(kComparedMeasures[index].name),
                       json_object({{"before", side(change.before)}, {"now", side(change.now)}})});
  }
  return Value::map(std::move(entries));
}

Value comparison_value(const std::optional<Comparison>& comparison) {
  if (!comparison) return {};
  return json_object({{"run", run_value(comparison->earlier_run)},
                      {"actions", json_list(comparison->actions, compared_value)}});
}

// Reads only what was measured. Percentiles, totals and the verdict are worked out again.
class ResultsReader {
 public:
  explicit ResultsReader(const std::string& file) : fields_(file, file_bytes(file, kMostReportBytes)) {}

  BotResults read() const {
    const Json& root = fields_.root();
    if (root["kind"].text() != kReportKind) fields_.refuse(root, "this is not a report of `swarm --target`");
    if (const std::uint64_t format = count(root, "format"); format != kReportFormat) {
      fields_.refuse(
          root["format"],
          fmt::format("the report has format {}, and this brainyard reads format {}", format, kReportFormat));
    }
    BotResults results;
    for (const Json& one : list(root, "runs")) results.runs.push_back(run(one));
    if (results.runs.empty()) fields_.refuse(root["runs"], "'runs' is empty");
    results.thresholds = read_thresholds(fields_, fields_.required(root, "thresholds"));
    for (const Json& one : fields_.members(fields_.required(root, "actions")))
      results.actions[to_text(one.key)] = action(one);
    for (const Json& one : fields_.members(fields_.required(root, "errors")))
      results.errors[to_text(one.key)] = {count(one, "count"), fields_.text(one["example"])};
    add_buckets(results.lag, list(fields_.required(root, "swarm_lag"), "histogram"));
    results.timeline = timeline(fields_.required(root, "timeline"));
    add_details(results.timeline, root["timeline_details"]);
    for (const Json& one : fields_.members(root["counters"]))
      results.counters[to_text(one.key)] = fields_.number(one, -1e300, 1e300);
    results.bytes_sent = count(root, "bytes_sent", INT64_MAX);
    results.bytes_received = count(root, "bytes_received", INT64_MAX);
    return results;
  }

 private:
  std::uint64_t count(const Json& object, std::string_view name, std::uint64_t most = kMostCounted) const {
    return fields_.whole(fields_.required(object, name), 0, most);
  }

  std::span<const Json> list(const Json& object, std::string_view name) const {
    return StrictFields::list(fields_.required(object, name));
  }

  void add_buckets(Latencies& latencies, std::span<const Json> buckets) const {
    for (const Json& bucket : buckets) {
      if (!bucket.is_list() || bucket.items.size() != 2)
        fields_.refuse(bucket, "a histogram's bucket must be [nanoseconds, count]");
      latencies.add(std::chrono::nanoseconds(fields_.whole(bucket.items[0], 0, kLongestNanos)),
                    fields_.whole(bucket.items[1], 0, kMostCounted - latencies.count()));
    }
  }

  RunDetails run(const Json& json) const {
    return {fields_.text(fields_.required(json, "id")),
            fields_.text(json["name"]),
            fields_.text(json["machine"]),
            fields_.text(json["target"]),
            count(json, "start_unix_ms"),
            fields_.number(fields_.required(json, "seconds"), 0, 1e9),
            count(json, "bots"),
            fields_.required(json, "finished").scalar == Value::boolean(true)};
  }

  ActionResults action(const Json& json) const {
    ActionResults action{count(json, "count"), count(json, "failed"), count(json, "errors"),
                         count(json, "unanswered"), count(json, "held_back")};
    add_buckets(action.latencies, list(json, "histogram"));
    return action;
  }

  Timeline timeline(const Json& json) const {
    Timeline timeline{count(json, "start_unix_ms"), count(json, "interval_ms")};
    if (timeline.interval_ms % Timeline::kShortestIntervalMs != 0 ||
        !std::has_single_bit(timeline.interval_ms / Timeline::kShortestIntervalMs)) {
      fields_.refuse(json["interval_ms"], "'interval_ms' must be 250, 500, 1000 or a further doubling");
    }
    if (list(json, "intervals").size() > 2 * Timeline::kMostIntervals)
      fields_.refuse(json["intervals"], "'intervals' is longer than any report's");
    for (const Json& one : list(json, "intervals")) {
      timeline.intervals.push_back({count(one, "bots"), count(one, "actions"), count(one, "errors")});
      add_buckets(timeline.intervals.back().latencies, list(one, "histogram"));
    }
    return timeline;
  }

  std::span<const Json> one_for_each_interval(const Timeline& timeline, const Json& json) const {
    if (!json.is_list() || json.items.size() != timeline.intervals.size())
      fields_.refuse(json, "each list in 'timeline_details' must be as long as 'intervals'");
    return json.items;
  }

  void add_details(Timeline& timeline, const Json& details) const {
    if (details.is_null()) return;
    const auto failed = one_for_each_interval(timeline, fields_.required(details, "failed"));
    for (std::size_t index = 0; index < failed.size(); ++index)
      timeline.intervals[index].failed = fields_.whole(failed[index], 0, kMostCounted);
    for (const Json& action : fields_.members(fields_.required(details, "actions"))) {
      const auto histograms = one_for_each_interval(timeline, action);
      for (std::size_t index = 0; index < histograms.size(); ++index) {
        if (histograms[index].items.empty()) continue;
        if (Latencies* kept = timeline.intervals[index].latencies_of(to_text(action.key)))
          add_buckets(*kept, histograms[index].items);
      }
    }
  }

  StrictFields fields_;
};

}  // namespace

std::string results_as_json(const BotResults& results, const Verdict& verdict) {
  const Timeline& timeline = results.timeline;
  const Value lag = json_object(
      {{"latency_ms", quantiles_value(results.lag)}, {"histogram", histogram_value(results.lag)}});
  return to_json(json_object({
             {"kind", kReportKind},
             {"format", kReportFormat},
             {"passed", verdict.passed},
             {"checks", json_list(verdict.checks, check_value)},
             {"warnings", verdict.warnings},
             {"thresholds", json_list(results.thresholds, threshold_value)},
             {"runs", json_list(results.runs, run_value)},
             {"seconds", thousandths(results.seconds())},
             {"peak_bots", results.peak_bots()},
             {"actions", json_map(results.actions, action_value)},
             {"total", action_value(results.total())},
             {"errors", json_map(results.errors, error_value)},
             {"swarm_lag", lag},
             {"timeline", json_object({{"start_unix_ms", timeline.start_unix_ms},
                                       {"interval_ms", timeline.interval_ms},
                                       {"intervals", json_list(timeline.intervals, interval_value)}})},
             {"timeline_details", timeline_details_value(timeline)},
             {"counters", json_map(results.counters, Value::number)},
             {"comparison", comparison_value(verdict.comparison)},
             {"bytes_sent", results.bytes_sent},
             {"bytes_received", results.bytes_received},
         })) +
         "\n";
}

BotResults read_results(const std::string& file) { return ResultsReader(file).read(); }

}  // namespace brainyard::swarm
