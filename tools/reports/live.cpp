#include "tools/reports/live.hpp"

#include <fmt/core.h>

#include <array>
#include <functional>

#include "base/text/json_fields.hpp"

namespace brainyard::swarm {
namespace {

// Names come from adapters. There are at most 200 of each sort for a thread, so the series are bounded.
std::string metric_label(std::string_view name, std::string_view text) {
  std::string label = fmt::format("{}=\"", name);
  for (const char letter : text) {
    if (letter == '\\' || letter == '"' || letter == '\n') label += '\\';
    label += letter == '\n' ? 'n' : letter;
  }
  return label + '"';
}

std::string metric_head(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP brainyard_swarm_{0} {1}\n# TYPE brainyard_swarm_{0} {2}\n", name, help, type);
}

template <class Table, class Measure>
std::string metric_by_name(std::string_view name, std::string_view type, std::string_view help,
                           std::string_view label, const Table& table, const Measure& measure) {
  std::string text = metric_head(name, type, help);
  for (const auto& [key, item] : table)
    text += fmt::format("brainyard_swarm_{}{{{}}} {}\n", name, metric_label(label, key),
                        std::invoke(measure, item));
  return text;
}

std::string latency_histogram(const std::string& label, const Latencies& latencies) {
  constexpr std::array kBounds = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                  0.1,    0.25,  0.5,    1.0,   2.5,  5.0,   10.0};
  std::array<std::uint64_t, kBounds.size()> within{};
  double sum = 0;
  latencies.for_each([&](std::chrono::duration<double> wait, std::uint64_t count) {
    sum += wait.count() * static_cast<double>(count);
    for (std::size_t index = 0; index < kBounds.size(); ++index)
      within[index] += wait.count() <= kBounds[index] ? count : 0;
  });
  std::string text;
  for (std::size_t index = 0; index < kBounds.size(); ++index)
    text += fmt::format("brainyard_swarm_action_seconds_bucket{{{},le=\"{}\"}} {}\n", label, kBounds[index],
                        within[index]);
  return text + fmt::format(
                    "brainyard_swarm_action_seconds_bucket{{{0},le=\"+Inf\"}} {1}\n"
                    "brainyard_swarm_action_seconds_sum{{{0}}} {2}\n"
                    "brainyard_swarm_action_seconds_count{{{0}}} {1}\n",
                    label, latencies.count(), sum);
}

}  // namespace

Value live_results_value(const BotResults& totals, std::uint64_t bots, double seconds, double total_seconds) {
  std::vector<Value> actions, errors;
  std::vector<MapEntry> counters;
  for (const auto& [name, action] : totals.actions) {
    const auto wait = [&latencies = action.latencies](std::uint64_t per_mille) {
      return latencies.count() == 0 ? Value() : Value::number(latencies.milliseconds_at(per_mille));
    };
    actions.push_back(json_object({{"name", name},
                                   {"count", action.count},
                                   {"failed", action.failed},
                                   {"errors", action.errors},
                                   {"p50_ms", wait(500)},
                                   {"p99_ms", wait(990)}}));
  }
  errors.reserve(totals.errors.size());
  for (const auto& [kind, error] : totals.errors)
    errors.push_back(json_object({{"kind", kind}, {"count", error.count}, {"example", error.example}}));
  counters.reserve(totals.counters.size());
  for (const auto& [name, amount] : totals.counters)
    counters.push_back({Value::string(name), Value::number(amount)});
  return json_object({{"seconds", seconds},
                      {"total_seconds", total_seconds},
                      {"bots", bots},
                      {"actions", std::move(actions)},
                      {"errors", std::move(errors)},
                      {"counters", Value::map(std::move(counters))}});
}

std::string results_as_metrics(const BotResults& totals, std::uint64_t bots) {
  std::string text =
      metric_head("bots", "gauge", "Bots that are playing.") + fmt::format("brainyard_swarm_bots {}\n", bots);
  text += metric_by_name("actions_total", "counter", "Actions that have ended.", "action", totals.actions,
                         &ActionResults::count);
  text += metric_by_name("failed_actions_total", "counter", "Those answered with a no.", "action",
                         totals.actions, &ActionResults::failed);
  text += metric_by_name("errors_total", "counter", "Errors.", "kind", totals.errors, &ErrorResults::count);
  text += metric_by_name("counter", "gauge", "The adapter's own counters.", "name", totals.counters,
                         std::identity());
  text +=
      metric_head("action_seconds", "histogram", "The time from when an action was due until its answer.");
  for (const auto& [name, action] : totals.actions)
    text += latency_histogram(metric_label("action", name), action.latencies);
  return text;
}

}  // namespace brainyard::swarm
