#include "tools/reports/result_plots.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <set>
#include <tuple>

#include "tools/reports/plot.hpp"

namespace brainyard::swarm {
namespace {

std::string clock_label(std::uint64_t seconds) {
  if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

class TimePlot {
 public:
  TimePlot(const Timeline& timeline, Plot plot) : timeline_(timeline), plot_(std::move(plot)) {
    constexpr std::array<std::uint64_t, 12> kSteps = {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600};
    plot_.x_end = std::max(step_ * static_cast<double>(timeline.intervals.size()), 1.0);
    const auto least = static_cast<std::uint64_t>(std::ceil(plot_.x_end / (plot_.wide ? 12 : 6)));
    const auto* fitting = std::lower_bound(kSteps.begin(), kSteps.end(), least);
    const std::uint64_t gap = fitting == kSteps.end() ? (least / 3600 + 1) * 3600 : *fitting;
    for (std::uint64_t at = 0; static_cast<double>(at) <= plot_.x_end; at += gap)
      plot_.x_marks.push_back({static_cast<double>(at), clock_label(at)});
    for (std::size_t index = 0; index < timeline.intervals.size(); ++index)
      plot_.point_labels.push_back(fmt::format("from {} s", step_ * static_cast<double>(index)));
  }

  template <class Measure>
  void add(std::string_view name, std::string_view colour, bool filled, const Measure& measure) {
    PlotLine line{std::string(name), std::string(colour), {}, filled};
    for (const Interval& interval : timeline_.intervals)
      line.points.push_back({step_ * (static_cast<double>(line.points.size()) + 0.5), measure(interval)});
    plot_.lines.push_back(std::move(line));
  }

  double per_second(std::uint64_t count) const { return static_cast<double>(count) / step_; }
  const Plot& plot() const { return plot_; }

 private:
  const Timeline& timeline_;
  Plot plot_;
  double step_ = static_cast<double>(timeline_.interval_ms) / 1000;
};

// `latencies_in` gives an interval's latencies, or null.
template <class Select>
Plot plot_of_waits(const Timeline& timeline, Plot frame, const Select& latencies_in) {
  TimePlot waits(timeline, std::move(frame));
  for (const auto& [name, colour, per_mille] :
       {std::tuple("p50", "c0", 500), {"p99", "c1", 990}, {"max", "c3", 1000}}) {
    waits.add(name, colour, false, [&, share = per_mille](const Interval& interval) -> std::optional<double> {
      const Latencies* latencies = latencies_in(interval);
      if (!latencies || latencies->count() == 0) return std::nullopt;
      return latencies->milliseconds_at(share);
    });
  }
  return waits.plot();
}

std::vector<Plot> plots_of_each_action(const Timeline& timeline) {
  std::set<std::string> names;
  for (const Interval& interval : timeline.intervals) {
    for (const auto& action : interval.by_action) names.insert(action.first);
  }
  std::vector<Plot> plots;
  plots.reserve(names.size());
  for (const std::string& name : names) {
    plots.push_back(plot_of_waits(timeline, {name, "", "ms", false, true}, [&](const Interval& interval) {
      const auto found = interval.by_action.find(name);
      return found == interval.by_action.end() ? nullptr : &found->second;
    }));
  }
  return plots;
}

}  // namespace

std::string plots_over_time(const Timeline& timeline) {
  const Plot waits = plot_of_waits(
      timeline,
      {"Latency over time", "Milliseconds, by when they were due: all actions, then each", "ms", true, true},
      [](const Interval& interval) { return &interval.latencies; });
  TimePlot bots(timeline, {"Bots connected", "", "", false});
  bots.add("bots", "c2", true, [](const Interval& interval) { return static_cast<double>(interval.bots); });
  TimePlot rates(timeline, {"Throughput", "Each second", "a second", false});
  rates.add("actions", "c0", true, [&](const Interval& interval) -> std::optional<double> {
    if (&interval == &timeline.intervals.back()) return std::nullopt;  // The run ended within it.
    return rates.per_second(interval.actions);
  });
  rates.add("failed", "warn", false,
            [&](const Interval& interval) { return rates.per_second(interval.failed); });
  rates.add("errors", "bad", false,
            [&](const Interval& interval) { return rates.per_second(interval.errors); });
  return draw_plot(waits, plots_of_each_action(timeline)) + draw_plot(bots.plot()) + draw_plot(rates.plot());
}

// x counts nines, so that the tail gets most of the room.
std::string plot_of_percentiles(const BotResults& results) {
  constexpr std::size_t kColours = 8;
  constexpr int kPointsToANine = 20;
  std::vector<std::pair<std::string_view, const Latencies*>> busiest;
  for (const auto& [name, action] : results.actions) {
    if (action.latencies.count() > 0) busiest.emplace_back(name, &action.latencies);
  }
  if (busiest.empty()) return "";
  std::stable_sort(busiest.begin(), busiest.end(),
                   [](const auto& a, const auto& b) { return a.second->count() > b.second->count(); });
  Plot plot{"Latency by percentile",
            busiest.size() > kColours ? "Milliseconds, for the busiest actions" : "Milliseconds", "ms", true,
            true};
  busiest.resize(std::min(busiest.size(), kColours));
  const int nines = std::clamp(static_cast<int>(std::ceil(std::log10(busiest[0].second->count()))), 1, 6);
  const auto share_at = [](double x) { return 1 - std::pow(10, -x); };
  plot.x_end = nines;
  plot.x_marks.push_back({std::log10(2), "50%"});
  for (int nine = 1; nine <= nines; ++nine)
    plot.x_marks.push_back({static_cast<double>(nine), fmt::format("{:.6g}%", 100 * share_at(nine))});
  for (const auto& action : busiest)
    plot.lines.push_back({std::string(action.first), fmt::format("c{}", plot.lines.size())});
  for (int point = 1; point <= nines * kPointsToANine; ++point) {
    const double x = static_cast<double>(point) / kPointsToANine;
    plot.point_labels.push_back(fmt::format("{:.{}f}%", 100 * share_at(x), static_cast<int>(x)));
    for (std::size_t index = 0; index < busiest.size(); ++index) {
      const Latencies& latencies = *busiest[index].second;
      const auto count = static_cast<double>(latencies.count());
      PlotPoint& drawn = plot.lines[index].points.emplace_back(PlotPoint{x});
      // A line ends once it has reached its slowest action.
      if (count * (1 - share_at(x - 1.0 / kPointsToANine)) >= 1)
        drawn.y = latencies.milliseconds_of_rank(static_cast<std::uint64_t>(std::ceil(count * share_at(x))));
    }
  }
  return draw_plot(plot);
}

}  // namespace brainyard::swarm
