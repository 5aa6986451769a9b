#include "tools/reports/live.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text/json_fields.hpp"
#include "base/text/metrics_page.hpp"

namespace brainyard::swarm {
namespace {

void add_histogram(MetricsPage& page, const std::string& label, const Latencies& latencies) {
  constexpr std::array kBounds = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                  0.1,    0.25,  0.5,    1.0,   2.5,  5.0,   10.0};
  std::array<std::uint64_t, kBounds.size()> within{};
  double sum = 0;
  latencies.for_each([&](std::chrono::duration<double> wait, std::uint64_t count) {
    sum += wait.count() * static_cast<double>(count);
    for (std::size_t index = 0; index < kBounds.size(); ++index)
      within[index] += wait.count() <= kBounds[index] ? count : 0;
  });
  for (std::size_t index = 0; index < kBounds.size(); ++index)
    page.sample(fmt::format(R"(_bucket{{{},le="{}"}})", label, kBounds[index]), within[index]);
  page.sample("_bucket{" + label + R"(,le="+Inf"})", latencies.count());
  page.sample("_sum{" + label + "}", sum);
  page.sample("_count{" + label + "}", latencies.count());
}

}  // namespace

Value live_results_value(const BotResults& totals, std::uint64_t bots, double seconds, double total_seconds) {
  std::vector<Value> actions, errors;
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
  return json_object({{"seconds", seconds},
                      {"total_seconds", total_seconds},
                      {"bots", bots},
                      {"actions", std::move(actions)},
                      {"errors", std::move(errors)},
                      {"counters", json_map(totals.counters, Value::number)}});
}

// Names come from adapters. There are at most 200 of each sort for a thread, so the series are bounded.
std::string results_as_metrics(const BotResults& totals, std::uint64_t bots) {
  MetricsPage page;
  page.gauge("swarm_bots", "Bots that are playing.", bots);
  page.family("swarm_actions_total", "counter", "Actions that have ended.");
  for (const auto& [name, action] : totals.actions) page.sample("action", name, action.count);
  page.family("swarm_failed_actions_total", "counter", "Those answered with a no.");
  for (const auto& [name, action] : totals.actions) page.sample("action", name, action.failed);
  page.family("swarm_errors_total", "counter", "Errors.");
  for (const auto& [kind, error] : totals.errors) page.sample("kind", kind, error.count);
  page.family("swarm_counter", "gauge", "The adapter's own counters.");
  for (const auto& [name, amount] : totals.counters) page.sample("name", name, amount);
  page.family("swarm_action_seconds", "histogram", "The time from when an action was due until its answer.");
  for (const auto& [name, action] : totals.actions)
    add_histogram(page, metric_label("action", name), action.latencies);
  return std::move(page.text);
}

}  // namespace brainyard::swarm
