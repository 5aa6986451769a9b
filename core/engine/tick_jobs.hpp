// Cuts a tick's chunks into jobs, and runs them within the world's budget.
#pragma once

#include <functional>
#include <map>

#include "core/engine/world_state.hpp"

namespace brainyard {

void run_jobs(WorldState& world, Workspace& workspace, Team* team);

// What the tick has added so far, and may add in all.
ByteRoom room_after_jobs(const TickInProgress& progress);

// The rest is shared with share_budget.cpp.

// For each chunk of a tree. With no work in it, the chunk must wait.
using Allowances = std::map<const Program*, Allowance>;

// Runs one round: `run(index, workspace)` for each of `count` jobs. Filling a Lua VM costs far more than any
// allowance, and each job might do it again. So once one has, those that have not begun wait for the next
// round.
template <class Run>
void share_jobs(WorldState& world, std::size_t count, const Run& run, Workspace& workspace, Team* team) {
  world.vm_was_filled.store(false, std::memory_order_relaxed);
  const auto begin = [&](std::size_t index, Workspace& taker) {
    if (!world.vm_was_filled.load(std::memory_order_relaxed)) run(index, taker);
  };
  // By reference, so that nothing is allocated.
  if (team && count > 1) return team->share(count, std::cref(begin));
  for (std::size_t index = 0; index < count; ++index) begin(index, workspace);
}

// Runs the job's chunks until one pauses or must wait.
void run_job(WorldState& world, std::size_t job, Workspace& workspace, const Allowances& allowances);
// Gives a job one of `parts` equal parts of what is left.
void give_room(JobOutput& output, const ByteRoom& whole, std::size_t parts);
// Runs further rounds until every job has ended.
void finish_costly_tick(WorldState& world, Workspace& workspace, Team* team);

}  // namespace brainyard
