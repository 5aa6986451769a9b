// One page with no script and nothing to fetch, so that it can be mailed or kept as a build's artefact.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <ctime>

#include "core/embedded_file.hpp"
#include "tools/reports/formats.hpp"
#include "tools/reports/plot.hpp"

namespace brainyard {
std::span<const EmbeddedFile> swarm_report_files();
}

namespace brainyard::swarm {
namespace {

std::string utc_time(std::uint64_t unix_ms) {
  const auto seconds = static_cast<std::time_t>(unix_ms / 1000);
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 40> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T UTC", &parts)};
}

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
  std::string draw() const { return draw_plot(plot_); }

 private:
  const Timeline& timeline_;
  Plot plot_;
  double step_ = static_cast<double>(timeline_.interval_ms) / 1000;
};

std::string plots_over_time(const Timeline& timeline) {
  TimePlot waits(timeline,
                 {"Latency over time", "Milliseconds, by when each action was due", "ms", true, true});
  for (const auto& [name, colour, per_mille] :
       {std::tuple("p50", "c0", 500), {"p99", "c1", 990}, {"max", "c3", 1000}}) {
    waits.add(name, colour, false, [share = per_mille](const Interval& interval) -> std::optional<double> {
      if (interval.latencies.count() == 0) return std::nullopt;
      return interval.latencies.milliseconds_at(share);
    });
  }
  TimePlot bots(timeline, {"Bots connected", "", "", false});
  bots.add("bots", "c2", true, [](const Interval& interval) { return static_cast<double>(interval.bots); });
  TimePlot rates(timeline, {"Throughput", "Each second", "a second", false});
  rates.add("actions", "c0", true, [&](const Interval& interval) -> std::optional<double> {
    if (&interval == &timeline.intervals.back()) return std::nullopt;  // The run ended within it.
    return rates.per_second(interval.actions);
  });
  rates.add("errors", "bad", false,
            [&](const Interval& interval) { return rates.per_second(interval.errors); });
  return waits.draw() + bots.draw() + rates.draw();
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

std::string cell(std::string_view text, std::string_view style = "") {
  return fmt::format(R"(<td class="{}">{}</td>)", style, html_text(text));
}

std::string count_cell(std::uint64_t count, bool is_bad = false) {
  return cell(grouped(count), count == 0 ? "n quiet" : is_bad ? "n bad" : "n");
}

// Headings that start with '#' are those of numbers.
std::string table(std::string_view title, std::string_view note, const std::vector<std::string>& headings,
                  const std::string& rows) {
  if (rows.empty()) return "";
  std::string head;
  for (const std::string& heading : headings)
    head += heading.starts_with('#') ? R"(<th class="n">)" + heading.substr(1) + "</th>"
                                     : "<th>" + heading + "</th>";
  return fmt::format(
      "<section><h2>{}</h2><p>{}</p><table><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table></section>\n",
      title, note, head, rows);
}

std::string action_row(std::string_view name, const ActionResults& action, std::string_view style = "") {
  std::string cells = cell(name, "name") + count_cell(action.count) + count_cell(action.failed) +
                      count_cell(action.errors, true) + count_cell(action.unanswered, true) +
                      count_cell(action.held_back);
  for (const Quantile& quantile : kQuantiles) {
    const bool timed = action.latencies.count() > 0;
    cells += cell(timed ? short_number(action.latencies.milliseconds_at(quantile.per_mille)) : "-", "n");
  }
  return fmt::format("<tr class=\"{}\">{}</tr>\n", style, cells);
}

std::string table_of_actions(const BotResults& results, const ActionResults& total) {
  std::vector<std::string> headings = {"Action", "#Count", "#Failed", "#Errors", "#Unanswered", "#Held back"};
  for (const Quantile& quantile : kQuantiles) headings.push_back(fmt::format("#{}", quantile.label));
  std::string rows;
  for (const auto& [name, action] : results.actions) rows += action_row(name, action);
  return table(
      "Actions",
      "Milliseconds from when each was due. Unanswered actions count as having waited the timeout, and those "
      "that a waiting bot held back count too. A failed action was answered with a no.",
      headings, rows + action_row("all actions", total, "total"));
}

std::string table_of_checks(const Verdict& verdict) {
  std::string rows;
  for (const Check& check : verdict.checks) {
    rows += "<tr>" + (check.passed ? cell("✓ met", "good") : cell("✗ missed", "bad")) +
            cell(check.subject, "name") + cell(check.rule) + cell(check.found, check.passed ? "n" : "n bad") +
            "</tr>\n";
  }
  return table("Thresholds", "", {"Result", "Of", "Rule", "#Found"}, rows);
}

std::string table_of_errors(const BotResults& results) {
  std::string rows;
  for (const auto& [kind, error] : results.errors)
    rows +=
        "<tr>" + cell(kind, "name") + count_cell(error.count, true) + cell(error.example, "long") + "</tr>\n";
  return table("Errors", "", {"Kind", "#Count", "Example"}, rows);
}

std::string table_of_runs(const BotResults& results) {
  std::string rows;
  for (const RunDetails& run : results.runs) {
    rows += "<tr>" + cell(run.name, "name") + cell(run.machine) + cell(run.target) +
            cell(utc_time(run.start_unix_ms)) + cell(fmt::format("{:.1f}", run.seconds), "n") +
            count_cell(run.bots) + "</tr>\n";
  }
  const std::string note = fmt::format(
      "{:.1f} MB sent and {:.1f} MB received. The swarm's own ticks ended {} ms late at p99, and {} ms at "
      "worst.",
      static_cast<double>(results.bytes_sent) / 1e6, static_cast<double>(results.bytes_received) / 1e6,
      short_number(results.lag.milliseconds_at(990)), short_number(results.lag.milliseconds_at(1000)));
  return table("Runs", note, {"Scenario", "Machine", "Target", "Started", "#Seconds", "#Bots"}, rows);
}

std::string headline_figures(const BotResults& results, const ActionResults& total) {
  const auto figure = [](std::string_view label, const std::string& value, std::string_view style = "") {
    return fmt::format(R"(<div><dt>{}</dt><dd class="{}">{}</dd></div>)", label, style, value);
  };
  const auto wait = [&](std::uint64_t per_mille) {
    return short_number(total.latencies.milliseconds_at(per_mille)) + " <small>ms</small>";
  };
  return "<dl>" + figure("Bots at the peak", grouped(results.peak_bots())) +
         figure("Actions", grouped(total.count)) +
         figure("Errors", grouped(total.errors), total.errors > 0 ? "bad" : "") +
         figure("Median", wait(500)) + figure("p99", wait(990)) + figure("p99.9", wait(999)) + "</dl>\n";
}

}  // namespace

std::string results_as_html(const BotResults& results, const Verdict& verdict) {
  const ActionResults total = results.total();
  const RunDetails& run = results.runs.front();
  const std::string merged =
      results.runs.size() > 1 ? fmt::format(" · {} runs merged", results.runs.size()) : "";
  std::string page = fmt::format(
      R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}: {1} · brainyard swarm</title><style>
{2}</style></head><body><main>
<header><div><h1>{0}</h1><p>brainyard swarm against {3} · {4} · {5:.0f} s{6}</p></div><strong class="{7}">{1}</strong></header>
)",
      html_text(run.name), verdict.passed ? "Passed" : "Failed", swarm_report_files().front().content,
      html_text(run.target), utc_time(results.timeline.start_unix_ms), results.seconds(), merged,
      verdict.passed ? "good" : "bad");
  page += headline_figures(results, total);
  for (const std::string& warning : verdict.warnings) page += "<aside>" + html_text(warning) + "</aside>\n";
  return page + table_of_checks(verdict) + table_of_errors(results) + plots_over_time(results.timeline) +
         table_of_actions(results, total) + plot_of_percentiles(results) + table_of_runs(results) +
         "</main></body></html>\n";
}

}  // namespace brainyard::swarm
