// Charges a chunk's agents for their work, and pauses a run that has spent its allowance.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/engine/chunk_run.hpp"
#include "core/engine/probe.hpp"
#include "core/value/yield_point.hpp"

namespace brainyard {
namespace {

constexpr std::uint64_t kWorkBetweenYields = 8192;

std::uint64_t scaled_unless_set(const Limits& limits, std::uint64_t Limits::*limit) {
  constexpr Limits kDefaults;
  if (limits.*limit != kDefaults.*limit) return std::min(limits.*limit, kNoLimit);
  const std::uint64_t times =
      std::max(limits.agent_steps / kDefaults.agent_steps, limits.script_steps / kDefaults.script_steps);
  return limits.*limit * std::clamp<std::uint64_t>(times, 1, INT32_MAX);
}

}  // namespace

std::uint64_t agent_work_limit(const Limits& limits) {
  return scaled_unless_set(limits, &Limits::agent_work);
}
std::uint64_t world_work_limit(const Limits& limits) {
  return scaled_unless_set(limits, &Limits::world_work);
}

bool ChunkRun::is_out_of_work(Row row) const {
  if (!workspace.charged.has(row) || workspace.work[row] <= kFreeWork) return false;
  return allowance_.cut == Cut::kEverything || workspace.work[row] - kFreeWork > agent_work_limit(limits);
}

bool ChunkRun::is_cut(Row row) const {
  return allowance_.cut == Cut::kEverything || (allowance_.cut == Cut::kSteps && !workspace.halted.has(row));
}

bool ChunkRun::may_work(Row row) const { return allowance_.cut != Cut::kEverything && !is_out_of_work(row); }

bool ChunkRun::charge(Row row, std::uint64_t work) {
  workspace.has_marks = true;
  const std::uint64_t before = workspace.charged.has(row) ? workspace.work[row] : 0;
  workspace.charged.add(row);
  workspace.work[row] = before + work;
  if (before + work <= kFreeWork) return true;
  charge_tree(before + work - std::max(before, kFreeWork));
  const bool within = !is_out_of_work(row);
  if (!within) {
    start_counting_steps();
    workspace.steps_left[row] = 0;
    mark_runaway(row);
  }
  // A run pauses only between queues. Once the tree is sure to be cut short, the rest of this queue must not
  // each make a huge search too.
  if (work >= kLittleWork && allowance_.cut != Cut::kEverything) {
    const bool ran_away = spent_.ran_away(limits.runaway_agents);
    if (ran_away || spent_.work > world_work_limit(limits))
      allowance_ = {allowance_.most, Cut::kEverything, ran_away};
  }
  return within;
}

void ChunkRun::charge_tree(std::uint64_t work) {
  if (spent_.work / kWorkBetweenYields != (spent_.work + work) / kWorkBetweenYields) yield_point();
  spent_.work += work;
  report.work += work;
  if (spent_.work >= allowance_.most.work) ask_to_pause();
}

void ChunkRun::mark_runaway(Row row) {
  workspace.has_marks = true;
  if (workspace.runaways.has(row)) return;
  workspace.runaways.add(row);
  if (++spent_.runaways >= allowance_.most.runaways) ask_to_pause();
}

// With everything cut, what is left is bounded by the size of the tree.
void ChunkRun::ask_to_pause() { must_pause_ |= allowance_.cut != Cut::kEverything; }

void ChunkRun::start_counting_steps() {
  if (counts_steps()) return;
  workspace.counts_steps = workspace.has_marks = true;
  workspace.steps_left.fill(kNoLimit);
}

// steps_left starts with only the free steps, so that the usual turn of a loop need not be told from the
// rest.
bool ChunkRun::take_step_past_the_free(Row row) {
  if (workspace.looping.has(row) || limits.agent_steps <= kFreeSteps || is_cut(row) || is_out_of_work(row))
    return false;
  workspace.looping.add(row);
  workspace.any_looping = workspace.has_marks = true;
  workspace.steps_left[row] = limits.agent_steps - kFreeSteps - 1;
  return true;
}

void ChunkRun::charge_loops(const Point& point, std::span<const Row> rows) {
  const std::uint64_t each = point.behavior->traits.calls_script ? price::kScriptNode : price::kNode;
  for (const Row row : rows) {
    if (workspace.looping.has(row)) charge(row, each);
  }
}

std::string ChunkRun::describe_spent_budget(Row row) const {
  if (is_cut(row) && allowance_.cut_for_runaways) {
    return fmt::format("its tree was cut short in this tick, as it reached the limit runaway_agents ({})",
                       limits.runaway_agents);
  }
  if (is_cut(row)) {
    return fmt::format(
        "its tree was cut short in this tick, as it spent its share of the limit world_work ({})",
        world_work_limit(limits));
  }
  if (is_out_of_work(row))
    return fmt::format("passed the limit agent_work ({}) in one tick", agent_work_limit(limits));
  return fmt::format("passed the limit agent_steps ({}) in one tick", limits.agent_steps);
}

void ChunkRun::begin_halt(Row row) {
  is_cut(row) ? void(++report.agents_cut) : mark_runaway(row);
  workspace.has_marks = true;
  workspace.halted.add(row);
  // Its exit handlers get a budget of their own.
  workspace.looping.remove(row);
  workspace.charged.remove(row);
  workspace.steps_left[row] = is_cut(row) ? 0 : std::min(limits.agent_steps, kFreeSteps);
}

void ChunkRun::apply_cut() {
  if (allowance_.cut == Cut::kNo) return;
  workspace.counts_steps = workspace.has_marks = true;
  queues.for_each_queued([this](Row row) {
    if (is_cut(row)) workspace.steps_left[row] = 0;
  });
}

bool ChunkRun::replace_bytes(std::uint64_t before, std::uint64_t after) {
  const bool fits = output_.room.replace(before, after);
  check_growth();
  return fits;
}

void ChunkRun::check_growth() {
  if (output_.room.grown > output_.pause_at_bytes) ask_to_pause();
}

void ChunkRun::save_queues(PausedRun& paused) {
  for (PointIndex point = queues.lowest(); point != kNoPoint; point = queues.lowest()) {
    const std::span<Row> rows = queues.take(point);
    for (const Row row : rows) paused.waiting.push_back({point, row});
    queues.give_back(rows);
  }
  paused.counters = workspace;
  paused.first_command = first_command_;
}

void ChunkRun::run_saved(PausedRun& paused, std::size_t count) {
  static_cast<RowCounters&>(workspace) = std::move(paused.counters);
  first_command_ = paused.first_command;
  for (const PausedRun::Waiting& agent : std::span(paused.waiting).first(count))
    queues.push(agent.point, agent.row);
  paused.waiting.erase(paused.waiting.begin(), paused.waiting.begin() + static_cast<std::ptrdiff_t>(count));
  begin_probe();
  apply_cut();
  drain();
  save_queues(paused);
}

// Agents in one queue all go round a loop together, so none would reach its own limit until all were near it.
void ChunkRun::try_costliest(const Allowance& allowance, PausedRun& paused, std::size_t count) {
  const ValueColumns::Loan loan(chunk.vars, workspace.spare_table);
  allowance_ = allowance;
  const RowCounters& counters = paused.counters;
  const auto rank = [&counters](const PausedRun::Waiting& agent) {
    return counters.runaways.has(agent.row)
               ? 0
               : 1 + (counters.charged.has(agent.row) ? counters.work[agent.row] : 0);
  };
  std::stable_sort(
      paused.waiting.begin(), paused.waiting.end(),
      [&rank](const PausedRun::Waiting& a, const PausedRun::Waiting& b) { return rank(a) > rank(b); });
  run_saved(paused, std::min(count, paused.waiting.size()));
}

// Aborts come one after another on one thread, so there is nothing to wait for: what runs away is cut at
// once.
void ChunkRun::drain_aborts() {
  const auto known = output_.spent_on_aborts.find(&program);
  const Spending before = known == output_.spent_on_aborts.end() ? Spending() : known->second;
  const std::uint64_t limit = world_work_limit(limits);
  do {
    Spending of_tree = before;
    of_tree += spent_;
    allowance_.cut_for_runaways = of_tree.ran_away(limits.runaway_agents);
    if (allowance_.cut_for_runaways || of_tree.work > limit / 8 ||
        output_.work_on_aborts + spent_.work > limit / 2)
      allowance_.cut = Cut::kEverything;
    allowance_.most.work = spent_.work + kLittleWork;
    must_pause_ = false;
    apply_cut();
  } while (!drain_until_paused());
  if (probe_) probe_->end();
  if (!spent_.any()) return;
  output_.spent_on_aborts[&program] += spent_;
  output_.work_on_aborts += spent_.work;
}

}  // namespace brainyard
