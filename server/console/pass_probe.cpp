#include "server/console/pass_probe.hpp"

#include <algorithm>

namespace brainyard::console {
namespace {

// Only long loops get past this. Their early steps are then missing from what a breakpoint catches.
constexpr std::size_t kMostPastRows = 1 << 20;

bool has_row(std::span<const Row> rows, Row row) {
  return std::find(rows.begin(), rows.end(), row) != rows.end();
}

}  // namespace

void PassProbe::begin(ChunkRun& run) {
  run_ = &run;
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
}

void PassProbe::count_for(Crowd& crowd) {
  tallies_ = crowd.tallies_of(run_->worker.index);
  if (timing_dice_() % crowd.timing_period() == 0) timing_weight_ = crowd.timing_period();
}

// A node's two results lead to different queues, and only its own steps add to them while it runs.
inline PassProbe::Ended PassProbe::step(PointIndex index, std::span<const Row> rows) {
  const Point& point = run_->program.points[index];
  const Queues& queues = run_->queues;
  Ended ended;
  if (const Node* node = point.node) {
    const std::size_t succeeded = queues.waiting(node->on_success).size();
    const std::size_t failed = queues.waiting(node->on_failure).size();
    point.behavior->run(point, rows, *run_);
    ended = {queues.waiting(node->on_success).subspan(succeeded),
             queues.waiting(node->on_failure).subspan(failed)};
  } else {
    point.behavior->run(point, rows, *run_);
  }
  if (tallies_) {
    PointTally& tally = tallies_[index];
    tally.arrived += rows.size();
    tally.succeeded += ended.succeeded.size();
    tally.failed += ended.failed.size();
  }
  return ended;
}

void PassProbe::run(PointIndex point, std::span<const Row> rows) {
  if (timing_weight_ || !followed_.empty() || !breakpoints_.empty()) return run_closely(point, rows);
  step(point, rows);
}

void PassProbe::run_closely(PointIndex point, std::span<const Row> rows) {
  spring(point, Happening::kEntered, rows);
  for (const Followed& one : followed_) {
    if (has_row(rows, one.row)) one.path->arrive(*run_, one.row, point);
  }
  if (!breakpoints_.empty()) remember(point, rows);

  const Instant began = timing_weight_ ? SteadyClock::now() : Instant();
  const Ended ended = step(point, rows);
  if (timing_weight_)
    tallies_[point].nanoseconds +=
        timing_weight_ * std::chrono::nanoseconds(SteadyClock::now() - began).count();
  spring(point, Happening::kSucceeded, ended.succeeded);
  spring(point, Happening::kFailed, ended.failed);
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
    AgentPath& path = breakpoint->catch_agent(run_->worker.index, run_->chunk.ids[row]);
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

}  // namespace brainyard::console
