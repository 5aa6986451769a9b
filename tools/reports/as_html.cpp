// One page with no script and nothing to fetch, so that it can be mailed or kept as a build's artefact.
#include <fmt/chrono.h>

#include <cmath>
#include <ctime>

#include "core/embedded_file.hpp"
#include "tools/reports/formats.hpp"
#include "tools/reports/plot.hpp"
#include "tools/reports/result_plots.hpp"

namespace brainyard {
std::span<const EmbeddedFile> swarm_report_files();
}

namespace brainyard::swarm {
namespace {

std::string utc_time(std::uint64_t unix_ms) {
  return fmt::format("{:%F %T} UTC", fmt::gmtime(static_cast<std::time_t>(unix_ms / 1000)));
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
      "that a waiting bot held back count too.",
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

std::string table_of_failures(const BotResults& results) {
  std::string rows;
  for (const auto& [name, action] : results.actions) {
    if (action.failed + action.errors == 0) continue;
    rows += "<tr>" + cell(name, "name") + count_cell(action.count) + count_cell(action.failed, true) +
            count_cell(action.errors, true) +
            cell(short_number(action.percent(action.failed + action.errors)) + "%", "n") + "</tr>\n";
  }
  return table("Failures", "A failed action was answered with a no. An error is the game going wrong.",
               {"Action", "#Sent", "#Failed", "#Errors", "#Share"}, rows);
}

std::string table_of_counters(const BotResults& results) {
  std::string rows;
  for (const auto& [name, amount] : results.counters) {
    rows += "<tr>" + cell(name, "name") + cell(amount_text(amount), "n") +
            cell(short_number(std::abs(amount) / std::max(results.seconds(), 0.001)), "n") + "</tr>\n";
  }
  return table("Counters", "The adapter's own.", {"Name", "#Total", "#A second"}, rows);
}

std::string table_of_changes(const Comparison& comparison) {
  std::vector<std::string> headings = {"Action"};
  for (const ComparedMeasure& measure : kComparedMeasures)
    headings.push_back(fmt::format("#{}", measure.label));
  std::string rows;
  for (const ComparedAction& compared : comparison.actions) {
    rows += "<tr>" + cell(compared.action.empty() ? "all actions" : compared.action, "name");
    for (std::size_t index = 0; index < kComparedMeasures.size(); ++index) {
      const Change& change = compared.changes[index];
      const bool is_judged = kComparedMeasures[index].more_is_worse && (change.rose() || change.fell());
      rows += cell(change.text(), !is_judged ? "n" : change.rose() ? "n bad" : "n good");
    }
    rows += "</tr>\n";
  }
  const RunDetails& run = comparison.earlier_run;
  const std::string note =
      fmt::format("{}, of {}, with {} bots at the peak. Changes of over a tenth are in colour.",
                  html_text(run.name), utc_time(run.start_unix_ms), grouped(comparison.earlier_peak_bots));
  return table("Compared with an earlier run", note, headings, rows);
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
  return "<dl>" + figure("Most bots", grouped(results.peak_bots())) +
         figure("Actions", grouped(total.count)) +
         figure("Failed", grouped(total.failed), total.failed > 0 ? "warn" : "") +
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
  page += table_of_checks(verdict) + table_of_failures(results) + table_of_errors(results);
  if (verdict.comparison) page += table_of_changes(*verdict.comparison);
  return page + table_of_actions(results, total) + table_of_counters(results) +
         plots_over_time(results.timeline) + plot_of_percentiles(results) + table_of_runs(results) +
         "</main></body></html>\n";
}

}  // namespace brainyard::swarm
