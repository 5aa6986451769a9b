#include "tools/reports/results.hpp"

namespace brainyard::swarm {
namespace {

void add_counts(Interval& sum, const Interval& part) {
  sum.actions += part.actions;
  sum.errors += part.errors;
  sum.failed += part.failed;
  sum.latencies.add(part.latencies);
  for (const auto& [name, latencies] : part.by_action) {
    if (Latencies* kept = sum.latencies_of(name)) kept->add(latencies);
  }
}

}  // namespace

void ActionResults::add(const ActionResults& other) {
  count += other.count;
  failed += other.failed;
  errors += other.errors;
  unanswered += other.unanswered;
  held_back += other.held_back;
  latencies.add(other.latencies);
}

Latencies* Interval::latencies_of(std::string_view action) {
  if (const auto found = by_action.find(action); found != by_action.end()) return &found->second;
  return by_action.size() < kMostActions ? &by_action.emplace(action, Latencies(kKeptBits)).first->second
                                         : nullptr;
}

Interval& Timeline::at(double seconds) {
  const auto milliseconds = static_cast<std::uint64_t>(std::max(seconds, 0.0) * 1000);
  while (milliseconds / interval_ms >= kMostIntervals) double_intervals();
  const std::size_t index = milliseconds / interval_ms;
  if (index >= intervals.size()) intervals.resize(index + 1);
  return intervals[index];
}

void Timeline::double_intervals() {
  std::vector<Interval> doubled((intervals.size() + 1) / 2);
  for (std::size_t index = 0; index < intervals.size(); ++index) {
    Interval& pair = doubled[index / 2];
    pair.bots = std::max(pair.bots, intervals[index].bots);
    add_counts(pair, intervals[index]);
  }
  intervals = std::move(doubled);
  interval_ms *= 2;
}

// The two are lined up by the wall clock, to the nearest interval.
void Timeline::add(Timeline other) {
  if (other.intervals.empty()) return;
  if (intervals.empty() || other.start_unix_ms < start_unix_ms) std::swap(*this, other);
  if (other.intervals.empty()) return;
  const std::uint64_t span = std::max(end_unix_ms(), other.end_unix_ms()) - start_unix_ms;
  while (interval_ms < other.interval_ms || span / interval_ms > kMostIntervals) double_intervals();
  while (other.interval_ms < interval_ms) other.double_intervals();
  const std::size_t offset = (other.start_unix_ms - start_unix_ms + interval_ms / 2) / interval_ms;
  intervals.resize(std::max(intervals.size(), offset + other.intervals.size()));
  for (std::size_t index = 0; index < other.intervals.size(); ++index) {
    intervals[offset + index].bots += other.intervals[index].bots;
    add_counts(intervals[offset + index], other.intervals[index]);
  }
}

void BotResults::add(const BotResults& other) {
  runs.insert(runs.end(), other.runs.begin(), other.runs.end());
  for (const Threshold& threshold : other.thresholds) {
    if (std::count(thresholds.begin(), thresholds.end(), threshold) == 0) thresholds.push_back(threshold);
  }
  for (const auto& [name, action] : other.actions) actions[name].add(action);
  for (const auto& [kind, error] : other.errors) {
    ErrorResults& sum = errors[kind];
    sum.count += error.count;
    if (sum.example.empty()) sum.example = error.example;
  }
  for (const auto& [name, amount] : other.counters) counters[name] += amount;
  lag.add(other.lag);
  timeline.add(other.timeline);
  bytes_sent += other.bytes_sent;
  bytes_received += other.bytes_received;
}

ActionResults BotResults::total() const {
  ActionResults sum;
  for (const auto& action : actions) sum.add(action.second);
  sum.errors = 0;
  for (const auto& error : errors) sum.errors += error.second.count;
  return sum;
}

std::uint64_t BotResults::peak_bots() const {
  std::uint64_t peak = 0;
  for (const Interval& interval : timeline.intervals) peak = std::max(peak, interval.bots);
  return peak;
}

double BotResults::seconds() const {
  std::uint64_t first = UINT64_MAX;
  for (const RunDetails& run : runs) first = std::min(first, run.start_unix_ms);
  double seconds = 0;
  for (const RunDetails& run : runs)
    seconds = std::max(seconds, static_cast<double>(run.start_unix_ms - first) / 1000 + run.seconds);
  return seconds;
}

}  // namespace brainyard::swarm
