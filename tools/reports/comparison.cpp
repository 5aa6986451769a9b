#include "tools/reports/comparison.hpp"

#include <fmt/core.h>

#include <set>

#include "tools/reports/verdict.hpp"

namespace brainyard::swarm {
namespace {

using ComparedFigures = std::array<std::optional<double>, kComparedMeasures.size()>;

ComparedFigures figures_of(const BotResults& results, const std::string& name) {
  if (!name.empty() && !results.actions.contains(name)) return {};
  const ActionResults action = name.empty() ? results.total() : results.actions.at(name);
  const auto wait = [&](std::uint64_t per_mille) {
    return action.latencies.count() > 0 ? std::optional(action.latencies.milliseconds_at(per_mille))
                                        : std::nullopt;
  };
  return {static_cast<double>(action.count) / std::max(results.seconds(), 0.001),
          wait(500),
          wait(950),
          wait(990),
          action.percent(action.failed),
          action.percent(action.errors)};
}

ComparedAction compare_action(const BotResults& earlier, const BotResults& now, const std::string& name) {
  const ComparedFigures before = figures_of(earlier, name), after = figures_of(now, name);
  ComparedAction compared{name};
  for (std::size_t index = 0; index < before.size(); ++index)
    compared.changes[index] = {before[index], after[index]};
  return compared;
}

}  // namespace

std::string Change::text() const {
  const auto side = [](const std::optional<double>& figure) { return figure ? short_number(*figure) : "-"; };
  if (before == now) return side(now);
  const bool has_ratio = before && now && *before > 0;
  return fmt::format("{} -> {}{}", side(before), side(now),
                     has_ratio ? fmt::format(" ({:+.0f}%)", 100 * (*now / *before - 1)) : "");
}

Comparison compare_results(const BotResults& earlier, const BotResults& now) {
  std::set<std::string> names;
  for (const BotResults* results : {&earlier, &now}) {
    for (const auto& action : results->actions) names.insert(action.first);
  }
  Comparison comparison{earlier.runs.front(), earlier.peak_bots()};
  for (const std::string& name : names) comparison.actions.push_back(compare_action(earlier, now, name));
  comparison.actions.push_back(compare_action(earlier, now, ""));
  return comparison;
}

}  // namespace brainyard::swarm
