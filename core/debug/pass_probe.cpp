#include "core/debug/pass_probe.hpp"

#include <algorithm>

namespace brainyard::debug {
namespace {

// Only long loops get past this. Their early steps are then missing from what a breakpoint catches.
constexpr std::size_t kMostPastRows = 1 << 20;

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
}

void PassProbe::follow(Row row, AgentPath& path) {
  path.use_tree(run_->world.library, run_->program);
  followed_.push_back({row, &path});
  only_counts_ = false;
}

void PassProbe::wait_for(Breakpoint& breakpoint) {
  breakpoints_.push_back(&breakpoint);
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
  for (const Followed& one : followed_) {
    if (has_row(rows, one.row)) one.path->arrive(*run_, one.row, point);
  }
  if (!breakpoints_.empty()) remember(point, rows);

  const HostTime began = timing_weight_ ? clock_() : HostTime();
  const Ended ended = step(point, rows);
  if (timing_weight_)
    tallies_[point].nanoseconds += timing_weight_ * std::chrono::nanoseconds(clock_() - began).count();
  const Node* node = run_->program.points[point].node;
  if (!armed || !node) return;
  spring(point, Happening::kSucceeded, run_->queues.waiting(node->on_success).last(ended.succeeded));
  spring(point, Happening::kFailed, run_->queues.waiting(node->on_failure).last(ended.failed));
}

void PassProbe::remember(PointIndex point, std::span<const Row> rows) {
  if (past_rows_.size() > kMostPastRows) {
    past_steps_.clear();
    past_rows_.clear();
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
    std::size_t first = 0;
    for (const PastStep& past : past_steps_) {
      if (has_row(std::span(past_rows_).subspan(first, past.rows_end - first), row))
        path.arrived_earlier(*run_, row, past.point);
      first = past.rows_end;
    }
    return true;
  });
}

void PassProbe::end() {
  for (const Followed& one : followed_) one.path->leave(*run_, one.row, first_command_);
}

}  // namespace brainyard::debug
