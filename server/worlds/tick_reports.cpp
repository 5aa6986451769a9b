#include "server/worlds/tick_reports.hpp"

#include "core/debug/explanation_text.hpp"

namespace brainyard {
namespace {

constexpr double kBrainLogBurstSeconds = 5;

std::string with_rest(const std::string& first, std::uint64_t count) {
  return count > 1 ? fmt::format("{} (and {} more in this tick)", first, count - 1) : first;
}

// A `limit` may be the game's doing instead, so it is named only if the report lists no other fault.
const TickError* first_fault(const TickReport& report) {
  const TickError* limit = nullptr;
  for (const TickError& error : report.errors) {
    if (error.code == ErrorCode::kScriptError || error.code == ErrorCode::kBudgetExceeded) return &error;
    if (error.code == ErrorCode::kLimit) limit = &error;  // The game's items come before the brains' faults.
  }
  return limit;
}

}  // namespace

TickReports::TickReports(double brain_lines_a_second)
    : brain_log_(brain_lines_a_second, brain_lines_a_second * kBrainLogBurstSeconds) {}

void TickReports::add(const std::string& world, const TickOutput& output, Version& version,
                      Counters& counters) {
  const TickReport& report = output.report;
  const auto count = [&counters](Count kind, std::uint64_t amount) {
    counters.add(kind, static_cast<std::int64_t>(amount));
  };
  count(Count::kAgentsRun, report.agents_run);
  count(Count::kCommands, output.command_count());
  count(Count::kFaults, report.faults);
  count(Count::kEventsDropped, report.events_dropped);
  if (report.agents_run > 0) version.agents_run.fetch_add(report.agents_run, std::memory_order_relaxed);
  if (report.faults > 0) version.faults.fetch_add(report.faults, std::memory_order_relaxed);
  if (report.faults > 0 || !report.log.empty()) log(world, output);
  if (const std::uint64_t slips = report.undeclared_keys + report.undeclared_events + report.unknown_rows) {
    count(Count::kUndeclaredKeys, report.undeclared_keys);
    count(Count::kUndeclaredEvents, report.undeclared_events);
    count(Count::kUnknownRows, report.unknown_rows);
    undeclared_log_.write(LogLevel::kWarn, with_rest(report.first_undeclared, slips),
                          {{"world", world}, {"tick", std::to_string(output.tick)}});
  }
  if (!report.samples.empty()) profile.add(report.samples);
}

void TickReports::explain_new_fault(const std::string& name, const World& world, const TickOutput& output) {
  constexpr std::size_t kMostRemembered = 4096;
  if (!log_enabled(LogLevel::kWarn)) return;
  // Held while it writes, so that the lines of two paths do not mingle.
  const std::lock_guard lock(explained_mutex_);
  if (explained_.size() == kMostRemembered) explained_.clear();
  const Node* last = nullptr;
  for (const TickError& fault : output.report.errors) {
    if (!fault.node || std::exchange(last, fault.node) == fault.node) continue;
    if (!explained_.emplace(output.version, fault.node).second) continue;
    const debug::Lines path = debug::explain_fault(world.state(), fault);
    if (path.empty()) return;
    write_log(LogLevel::kWarn,
              fmt::format("the path to the first fault of this node in version {}:", output.version),
              {{"world", name},
               {"tick", std::to_string(output.tick)},
               {"agent", std::to_string(fault.agent.value_or(0))}});
    for (const std::string& line : path) write_log(LogLevel::kWarn, "  " + line);
    return;
  }
}

void TickReports::log(const std::string& world, const TickOutput& output) {
  const TickReport& report = output.report;
  const auto write = [&](LimitedLog& to, LogLevel level, std::string_view text, AgentId agent) {
    to.write(level, text,
             {{"world", world}, {"tick", std::to_string(output.tick)}, {"agent", std::to_string(agent)}});
  };
  for (const LogLine& line : report.log) {
    const bool counts_rest = &line == &report.log.back() && report.log_lines_left_out > 0;
    write(brain_log_, line.level,
          counts_rest
              ? fmt::format("{} (and {} more lines in this tick)", line.text, report.log_lines_left_out)
              : line.text,
          line.agent);
  }
  if (const TickError* fault = report.faults > 0 ? first_fault(report) : nullptr) {
    write(fault_log, LogLevel::kWarn,
          with_rest(fmt::format("{}: {}", name_of(fault->code), fault->message), report.faults),
          fault->agent.value_or(0));
  }
}

}  // namespace brainyard
