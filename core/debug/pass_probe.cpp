#include "core/debug/pass_probe.hpp"

#include <algorithm>

namespace brainyard::debug {
namespace {

// Only long loops get past this. Their early steps are then missing from what a breakpoint catches.
constexpr std::size_t kMostPastRows = 1 << 20;
constexpr std::size_t kMostPastEvaluations = 1 << 16;

// Without an early exit, so that it is done many rows at a time.
bool has_row(std::span<const Row> rows, Row row) {
  constexpr std::size_t kAtOnce = 16;
  Row found = 0;
  std::size_t at = 0;
  for (; at + kAtOnce <= rows.size(); at += kAtOnce) {
    for (std::size_t lane = 0; lane < kAtOnce; ++lane) found |= rows[at + lane] == row;
  }
  for (; at < rows.size(); ++at) found |= rows[at] == row;
  return found;
}

}  // namespace

void PassProbe::begin(ChunkRun& run) {
  run_ = &run;
  only_counts_ = true;
  first_command_ = run.batch.commands.size();
  followed_.clear();
  tallies_ = nullptr;
  timing_weight_ = 0;
  breakpoints_.clear();
  past_steps_.clear();
  past_rows_.clear();
  hears_everybody_ = false;
}

void PassProbe::follow(Row row, AgentPath& path) {
  path.use_tree(run_->world.library, run_->program);
  followed_.push_back({row, &path});
  plan_ = &path.plan();
  only_counts_ = false;
}

void PassProbe::wait_for(Breakpoint& breakpoint) {
  breakpoints_.push_back(&breakpoint);
  plan_ = &breakpoint.plan();
  hears_everybody_ |= breakpoint.hears_everybody();
  only_counts_ = false;
}

void PassProbe::count_for(Crowd& crowd) {
  tallies_ = crowd.tallies_of(run_->workspace.index);
  if (timing_dice_() % crowd.timing_period() != 0) return;
  timing_weight_ = crowd.timing_period();
  only_counts_ = false;
}

// A node's two results lead to different queues, and only its own steps add to them while it runs.
inline PassProbe::Ended PassProbe::step(PointIndex index, std::span<const Row> rows) {
  ChunkRun& run = *run_;
  const Point& point = run.program.points[index];
  // The engine's own points have no results. Their counts are never read.
  const Node& node = point.node ? *point.node : run.program.root();
  const PointIndex success = node.on_success, failure = node.on_failure;
  const std::size_t succeeded = run.queues.size(success), failed = run.queues.size(failure);
  point.behavior->run(point, rows, run);
  const Ended ended{run.queues.size(success) - succeeded, run.queues.size(failure) - failed};
  if (tallies_) {
    PointTally& tally = tallies_[index];
    tally.arrived += rows.size();
    tally.succeeded += ended.succeeded;
    tally.failed += ended.failed;
  }
  return ended;
}

void PassProbe::run(PointIndex point, std::span<const Row> rows) {
  if (!only_counts_) return run_closely(point, rows);
  step(point, rows);
}

void PassProbe::run_closely(PointIndex point, std::span<const Row> rows) {
  const auto may_spring = [point](const Breakpoint* breakpoint) { return breakpoint->has_triggers(point); };
  const bool armed = std::any_of(breakpoints_.begin(), breakpoints_.end(), may_spring);
  if (armed) spring(point, Happening::kEntered, rows);
  if (!breakpoints_.empty()) remember(point, rows);
  start_listening(point, rows);

  const HostTime began = timing_weight_ ? clock_() : HostTime();
  const Ended ended = step(point, rows);
  if (timing_weight_)
    tallies_[point].nanoseconds += timing_weight_ * std::chrono::nanoseconds(clock_() - began).count();
  stop_listening();
  const Node* node = run_->program.points[point].node;
  if (!armed || !node) return;
  spring(point, Happening::kSucceeded, run_->queues.waiting(node->on_success).last(ended.succeeded));
  spring(point, Happening::kFailed, run_->queues.waiting(node->on_failure).last(ended.failed));
}

void PassProbe::remember(PointIndex point, std::span<const Row> rows) {
  if (past_rows_.size() > kMostPastRows) {
    past_steps_.clear();
    past_rows_.clear();
    heard_.clear();
  }
  past_rows_.insert(past_rows_.end(), rows.begin(), rows.end());
  past_steps_.push_back({point, past_rows_.size()});
}

void PassProbe::spring(PointIndex point, Happening what, std::span<const Row> rows) {
  if (rows.empty()) return;
  std::erase_if(breakpoints_, [&](Breakpoint* breakpoint) {
    if (!breakpoint->triggers(point, what)) return false;
    const Row row = *std::min_element(rows.begin(), rows.end());
    AgentPath& path = breakpoint->catch_agent(run_->workspace.index, run_->chunk.ids[row]);
    follow(row, path);
    catch_up(path, row);
    return true;
  });
}

void PassProbe::catch_up(AgentPath& path, Row row) const {
  auto heard = heard_.begin();
  std::size_t first = 0;
  for (std::size_t step = 0; step < past_steps_.size(); first = past_steps_[step++].rows_end) {
    std::vector<const Evaluation*> own;
    for (; heard != heard_.end() && heard->step == step; ++heard) {
      if (heard->row == row) own.push_back(&heard->evaluation);
    }
    if (!has_row(std::span(past_rows_).subspan(first, past_steps_[step].rows_end - first), row)) continue;
    path.arrive(past_steps_[step].point);
    path.hear(own);
  }
}

void PassProbe::start_listening(PointIndex point, std::span<const Row> rows) {
  if (hears_everybody_ && (breakpoints_.empty() || heard_.size() > kMostPastEvaluations)) {
    // A node's early values must not pass for those of its later steps.
    hears_everybody_ = false;
    heard_.clear();
  }
  first_heard_ = heard_.size();
  listened_ = {};
  bool listens = hears_everybody_;
  for (const Followed& one : followed_) {
    if (!has_row(rows, one.row)) continue;
    one.path->arrive(point);
    listened_.add(one.row);
    listens = true;
  }
  if (!listens) return;
  run_->listener = this;
  for (const Row row : rows) {
    if (listens_to(row)) hear_entry(run_->program.points[point], row);
  }
}

// Inputs and the state of a machine are read as the step begins, since the engine does not report them.
void PassProbe::hear_entry(const Point& point, Row row) {
  const Node* node = stepping_node(run_->program, point);
  if (!node) return;
  const Agent agent(*run_, *node, row);
  if (point.signal == Signal::kEnter && has_inputs(*plan_, *node))
    note(agent, {Evaluation::Kind::kInputs, node->index, inputs_of(*plan_, agent)});
  if (point.signal != Signal::kResume || !plan_->is(*node, Role::kStateMachine)) return;
  if (const std::int64_t at = agent.child_cursor(0); at > 0 && !cursor::is_restart(at))
    note(agent, {Evaluation::Kind::kOffered, cursor::node_of(at)});
}

void PassProbe::stop_listening() {
  if (!std::exchange(run_->listener, nullptr)) return;
  for (const Followed& one : followed_) {
    if (!listened_.has(one.row)) continue;
    std::vector<const Evaluation*> own;
    for (const Heard& heard : std::span(heard_).subspan(first_heard_)) {
      if (heard.row == one.row) own.push_back(&heard.evaluation);
    }
    one.path->hear(own);
  }
  if (!hears_everybody_) heard_.clear();
}

void PassProbe::note(const Agent& agent, Evaluation evaluation) {
  if (!listens_to(agent.row()) || evaluation.node >= plan_->size()) return;
  heard_.push_back({agent.row(), past_steps_.empty() ? 0 : past_steps_.size() - 1, std::move(evaluation)});
}

bool PassProbe::evaluate(const Agent& agent, const Expression& expression, Environment& environment,
                         Value& result) {
  if (!listens_to(agent.row())) return expression.evaluate(environment, result, run_->workspace.fault);
  const auto key_of = [this](VariableHandle handle) {
    return std::string_view(run_->world.key_of(run_->program.variables[handle].slot));
  };
  Evaluation evaluation{
      environment.candidate ? Evaluation::Kind::kForCandidate : Evaluation::Kind::kExpression,
      agent.node().index};
  const bool evaluated = evaluate_and_note(agent, expression, environment, key_of, result, evaluation.reads);
  evaluation.faulted = !evaluated;
  if (evaluated) evaluation.result = result;
  // Nobody can work out a response curve from its variables at a glance.
  if (evaluated && !expression.constant() && evaluation.node < plan_->size() &&
      plan_->is(agent.node(), "UtilitySelector"))
    add_read(evaluation.reads, {expression.text(), result, ReadFrom::kEngine});
  note(agent, std::move(evaluation));
  return evaluated;
}

void PassProbe::picked(const Agent& agent, std::span<const Value> chosen) {
  note(agent,
       {Evaluation::Kind::kPicked, agent.node().index, {}, Value::list({chosen.begin(), chosen.end()})});
}

void PassProbe::took(const Agent& at_transition) {
  note(at_transition, {Evaluation::Kind::kTaken, at_transition.node().index});
}

void PassProbe::end() {
  heard_.clear();
  for (const Followed& one : followed_) one.path->leave(*run_, one.row, first_command_);
}

}  // namespace brainyard::debug
