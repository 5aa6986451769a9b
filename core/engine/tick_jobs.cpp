#include "core/engine/tick_jobs.hpp"

#include <algorithm>

#include "core/value/prefetch.hpp"
#include "core/value/yield_point.hpp"

namespace brainyard {
namespace {

// Enough work to be worth a hand-over between threads, and little enough not to hold up other worlds.
constexpr std::size_t kNodesInAJob = 1 << 17;
constexpr std::size_t kNodesInAChunkAtLeast = 16;
// Less room than this is not worth another round.
constexpr std::int64_t kLeastRoomToPauseFor = 1 << 16;

// Of the whole world, with those that have no work.
struct JobCounts {
  std::size_t chunks = 0;
  std::size_t jobs = 0;
};

// Where a job ends decides how the budget is shared. So it must not depend on which chunks seem to have work,
// which a restored world may see differently.
JobCounts plan_jobs(WorldState& world) {
  TickInProgress& progress = *world.progress;
  progress.chunks.clear();
  progress.jobs.clear();
  const bool has_budget = world.library->limits.world_work < kNoLimit;
  JobCounts counts;
  std::size_t nodes = kNodesInAJob, place = 0;
  bool listed = false, held = false;
  for (auto& entry : world.trees) {
    const bool proven = std::exchange(entry.second.proven, true);
    std::size_t jobs_begun = 0;
    counts.chunks += entry.second.chunks.size();
    for (const auto& chunk : entry.second.chunks) {
      const Program& program = chunk->program();
      if (nodes >= kNodesInAJob) {
        ++counts.jobs;
        nodes = 0;
        place = jobs_begun++;
        listed = false;
        // Only a tree that counts commands has loops or scripts.
        held = has_budget && !proven && place > 0 && program.counts_commands;
      }
      nodes += chunk->size() * std::max(program.nodes.size(), kNodesInAChunkAtLeast);
      if (!chunk->has_work(world.now)) continue;
      if (!std::exchange(listed, true))
        progress.jobs.push_back({.next = progress.chunks.size(), .place = place, .held = held});
      progress.chunks.push_back(chunk.get());
      progress.jobs.back().end = progress.chunks.size();
    }
  }
  return counts;
}

[[gnu::always_inline]] inline void prefetch_write_list(const Chunk& chunk) {
  __builtin_prefetch(chunk.vars.table());
  for (std::size_t at = 0; at < std::min<std::size_t>(chunk.writes.all.size(), 16); at += 8)
    __builtin_prefetch(&chunk.writes.all[at]);
  __builtin_prefetch(chunk.writes.blocks.data());
}

template <class AllowanceFor>
void run_chunks(WorldState& world, std::size_t number, Workspace& workspace, AllowanceFor allowance_for) {
  TickInProgress& progress = *world.progress;
  TickJob& job = progress.jobs[number];
  JobOutput& output = progress.outputs[1 + number];
  std::size_t index = job.next;
  if (index > 0) prefetch_columns(world, *progress.chunks[index]);
  for (; index < job.end; ++index) {
    // Each prefetch reads what an earlier turn fetched. Another job's chunk may be prefetched, but not read.
    if (index + 3 < progress.chunks.size()) prefetch_object(*progress.chunks[index + 3]);
    if (index + 2 < job.end) prefetch_write_list(*progress.chunks[index + 2]);
    if (index + 1 < job.end) prefetch_columns(world, *progress.chunks[index + 1]);
    Chunk& chunk = *progress.chunks[index];
    const Allowance& allowance = allowance_for(chunk.program());
    if (allowance.most.work == 0 && (job.paused || chunk.has_work(world.now))) break;
    write_columns(world, chunk, output);
    ChunkRun run(world, chunk, workspace.state(), progress.output->batches[1 + number], output);
    run.tick(allowance, job.paused);
    if (run.spent().any()) job.spent.emplace_back(&chunk.program(), run.spent());
    yield_point();
    if (job.paused) break;
  }
  job.next = index;
}

}  // namespace

void run_job(WorldState& world, std::size_t job, Workspace& workspace, const Allowances& allowances) {
  run_chunks(world, job, workspace,
             [&allowances](const Program& program) -> const Allowance& { return allowances.at(&program); });
}

void give_room(JobOutput& output, const ByteRoom& whole, std::size_t parts) {
  const std::int64_t part = whole.left() / static_cast<std::int64_t>(parts);
  output.room.most = output.room.grown + part;
  const bool could_get_more = parts > 1 && part >= kLeastRoomToPauseFor;
  output.pause_at_bytes = could_get_more ? output.room.grown + part / 2 : static_cast<std::int64_t>(kNoLimit);
}

ByteRoom room_after_jobs(const TickInProgress& progress) {
  ByteRoom room = progress.outputs.front().room;
  for (const JobOutput& output : std::span(progress.outputs).subspan(1, progress.jobs.size()))
    room.grown += output.room.grown + output.room_for_columns.grown;
  return room;
}

void run_jobs(WorldState& world, Workspace& workspace, Team* team) {
  TickInProgress& progress = *world.progress;
  const JobCounts counts = plan_jobs(world);
  const std::size_t jobs = progress.jobs.size();
  if (jobs == 0) return;
  if (progress.outputs.size() <= jobs) progress.outputs.resize(1 + jobs);
  if (progress.output->batches.size() <= jobs) progress.output->batches.resize(1 + jobs);
  const ByteRoom& whole = progress.outputs.front().room;
  for (JobOutput& output : std::span(progress.outputs).subspan(1, jobs)) {
    output.room = output.room_for_columns = {whole.left()};
    give_room(output, whole, counts.jobs);
  }

  Allowance first;
  if (const std::uint64_t limit = world_work_limit(world.library->limits); limit < kNoLimit)
    first.most.work = std::clamp<std::uint64_t>(limit / 2 / counts.chunks, 1, kLittleWork);
  const auto begin_job = [&](std::size_t job, Workspace& taker) {
    if (!progress.jobs[job].held)
      run_chunks(world, job, taker, [&first](const Program&) -> const Allowance& { return first; });
  };
  share_jobs(world, jobs, begin_job, workspace, team);
  const auto has_ended = [](const TickJob& job) { return job.next == job.end; };
  if (!std::all_of(progress.jobs.begin(), progress.jobs.end(), has_ended))
    finish_costly_tick(world, workspace, team);
}

}  // namespace brainyard
