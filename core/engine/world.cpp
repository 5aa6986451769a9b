#include "core/engine/world.hpp"

#include "core/engine/changes.hpp"
#include "core/engine/check_input.hpp"
#include "core/engine/exported_brain.hpp"
#include "core/engine/inspect.hpp"
#include "core/engine/migrate.hpp"
#include "core/engine/world_state.hpp"
#include "core/game/game_file.hpp"
#include "core/value/prefetch.hpp"
#include "core/value/yield_point.hpp"

namespace brainyard {
namespace {

// Enough work to be worth a hand-over between threads, and little enough not to hold up other worlds.
constexpr std::size_t kNodesInAJob = 1 << 17;
constexpr std::size_t kNodesInAChunkAtLeast = 16;

void reset_report(TickReport& report) {
  report.errors.clear();
  report.log.clear();
  report.trace.clear();
  report.samples.clear();
  report.errors_left_out = report.log_lines_left_out = report.agents_run = report.faults =
      report.events_dropped = 0;
  report.undeclared_keys = report.undeclared_events = report.unknown_rows = 0;
  report.first_undeclared.clear();
}

template <class Item>
void append_within(std::vector<Item>& all, std::vector<Item>& more, std::uint64_t most,
                   std::uint64_t& left_out) {
  const std::size_t room = std::min<std::uint64_t>(more.size(), most - all.size());
  std::move(more.begin(), more.begin() + room, std::back_inserter(all));
  left_out += more.size() - room;
}

void merge_report(TickReport& all, TickReport& part, const Limits& limits) {
  append_within(all.errors, part.errors, limits.reply_errors, all.errors_left_out);
  append_within(all.log, part.log, limits.tick_log_lines, all.log_lines_left_out);
  std::move(part.trace.begin(), part.trace.end(), std::back_inserter(all.trace));
  std::move(part.samples.begin(), part.samples.end(), std::back_inserter(all.samples));
  all.errors_left_out += part.errors_left_out;
  all.log_lines_left_out += part.log_lines_left_out;
  all.agents_run += part.agents_run;
  all.faults += part.faults;
  all.events_dropped += part.events_dropped;
  reset_report(part);
}

std::size_t plan_jobs(WorldState& world) {
  TickInProgress& progress = world.progress;
  progress.chunks.clear();
  progress.job_starts.clear();
  std::size_t work = kNodesInAJob;
  world.for_each_chunk([&](Chunk& chunk) {
    if (!chunk.has_work(world.now)) return;
    if (work >= kNodesInAJob) {
      progress.job_starts.push_back(progress.chunks.size());
      work = 0;
    }
    progress.chunks.push_back(&chunk);
    work += chunk.size() * std::max(chunk.program().nodes.size(), kNodesInAChunkAtLeast);
  });
  progress.job_starts.push_back(progress.chunks.size());
  return progress.job_starts.size() - 1;
}

[[gnu::always_inline]] inline void prefetch_write_list(const Chunk& chunk) {
  __builtin_prefetch(chunk.vars.table());
  for (std::size_t at = 0; at < std::min<std::size_t>(chunk.writes.size(), 16); at += 4)
    __builtin_prefetch(&chunk.writes[at]);
}

template <class Item>
void grow_to(std::vector<Item>& items, std::size_t count) {
  if (items.size() < count) items.resize(count);
}

std::uint64_t tables_hash(const Library& library) { return library.game ? library.game->tables_hash : 0; }

void take_next_library(WorldState& world, WorkspaceState& workspace) {
  const bool tables_changed = tables_hash(*world.library) != tables_hash(*world.next_library);
  migrate(world, std::exchange(world.next_library, nullptr), workspace);
  // An agent may be waiting on a cell, though its tree is the same.
  if (tables_changed) world.for_each_chunk([](Chunk& chunk) { chunk.wake_all(); });
}

// Applies the changes, and gives the number of jobs. `mended` must last until the tick ends.
std::size_t begin_tick(WorldState& world, const TickInput& input, TickOutput& output, Workspace& workspace,
                       Team* team, std::optional<TickInput>& mended) {
  TickInProgress& progress = world.progress;
  progress.input = &input;
  progress.output = &output;
  grow_to(progress.outputs, 1);
  grow_to(output.batches, 1);
  for (CommandBatch& batch : output.batches) batch.clear();
  reset_report(output.report);
  output.tick = ++world.tick;
  output.time = world.now = input.time;

  Changes(world, workspace.state()).despawn();
  if (world.next_library) take_next_library(world, workspace.state());
  if (world.library->game) mended = without_bad_values(input, *world.library, output.report);
  if (mended) progress.input = &*mended;
  output.version = world.library->version;
  if (output.words != world.library->words) output.words = world.library->words;
  Changes(world, workspace.state()).apply(team);

  const std::size_t jobs = plan_jobs(world);
  grow_to(progress.outputs, 1 + jobs);
  grow_to(output.batches, 1 + jobs);
  return jobs;
}

void run_job(WorldState& world, std::size_t job, Workspace& workspace) {
  TickInProgress& progress = world.progress;
  JobOutput& output = progress.outputs[1 + job];
  const std::size_t first = progress.job_starts[job], end = progress.job_starts[job + 1];
  if (first > 0) prefetch_columns(world, *progress.chunks[first]);
  for (std::size_t index = first; index < end; ++index) {
    // Each prefetch reads what an earlier turn fetched. Another job's chunk may be prefetched, but not read.
    if (index + 3 < progress.chunks.size()) prefetch_object(*progress.chunks[index + 3]);
    if (index + 2 < end) prefetch_write_list(*progress.chunks[index + 2]);
    if (index + 1 < end) prefetch_columns(world, *progress.chunks[index + 1]);
    Chunk& chunk = *progress.chunks[index];
    write_columns(world, chunk, output.report);
    ChunkRun(world, chunk, workspace.state(), progress.output->batches[1 + job], output).tick();
    yield_point();
  }
}

void finish_tick(WorldState& world) {
  TickInProgress& progress = world.progress;
  TickReport& report = progress.output->report;
  for (JobOutput& output : progress.outputs) merge_report(report, output.report, world.library->limits);
  deliver_mail(world, report);
  progress.input = nullptr;
  progress.output = nullptr;
}

}  // namespace

std::string_view name_of(ErrorCode code) {
  constexpr std::string_view kNames[] = {"unknown_agent", "duplicate_agent", "unknown_tree", "limit",
                                         "script_error",  "budget_exceeded", "bad_brain",    "bad_value"};
  return kNames[static_cast<std::size_t>(code)];
}

Workspace::Workspace(std::size_t index) : state_(std::make_unique<WorkspaceState>()) {
  state_->index = index;
}
Workspace::Workspace(Workspace&&) noexcept = default;
Workspace::~Workspace() = default;
void Workspace::request_sample() { state_->sample_wanted.store(true, std::memory_order_relaxed); }

World::World(std::shared_ptr<const Library> library, std::uint64_t seed)
    : state_(std::make_unique<WorldState>()) {
  state_->library = std::move(library);
  state_->seed = seed;
}
World::World(std::unique_ptr<WorldState> state) : state_(std::move(state)) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

void World::tick(const TickInput& input, TickOutput& output, Workspace& workspace, Team* team) {
  WorldState& world = *state_;
  std::optional<TickInput> mended;
  const std::size_t jobs = begin_tick(world, input, output, workspace, team, mended);
  if (team && jobs > 1) {
    team->share(jobs, [&world](std::size_t job, Workspace& taker) { run_job(world, job, taker); });
  } else {
    for (std::size_t job = 0; job < jobs; ++job) run_job(world, job, workspace);
  }
  finish_tick(world);
}

bool World::adopt(std::shared_ptr<const Library> library) {
  for (const auto& tree_agents : state_->trees) {
    if (!library->find(tree_agents.first)) return false;
  }
  state_->next_library = library == state_->library ? nullptr : std::move(library);
  return true;
}

const std::shared_ptr<const Library>& World::library() const { return state_->library; }

std::vector<std::string> World::trees_in_use() const {
  std::vector<std::string> trees;
  trees.reserve(state_->trees.size());
  for (const auto& tree_agents : state_->trees) trees.push_back(tree_agents.first);
  return trees;
}

void World::trace(std::optional<AgentId> agent) { state_->traced = agent; }

TickNumber World::tick_number() const { return state_->tick; }
Micros World::time() const { return state_->now; }
std::size_t World::agent_count() const { return state_->index.size(); }
bool World::has_agent(AgentId agent) const { return static_cast<bool>(state_->index.find(agent)); }

std::optional<AgentDetails> World::inspect(AgentId agent) const {
  const Location at = state_->index.find(agent);
  return at ? std::optional(describe_agent(*state_, *at.chunk, at.row)) : std::nullopt;
}

std::optional<std::string> World::export_brain(AgentId agent) const {
  const Location at = state_->index.find(agent);
  return at ? std::optional(brainyard::export_brain(*state_, at)) : std::nullopt;
}

std::vector<AgentSummary> World::list() const {
  std::vector<AgentSummary> agents;
  agents.reserve(agent_count());
  state_->for_each_agent([&](Location at) { agents.push_back(summarise_agent(*state_, *at.chunk, at.row)); });
  std::sort(agents.begin(), agents.end(),
            [](const AgentSummary& a, const AgentSummary& b) { return a.id < b.id; });
  return agents;
}

}  // namespace brainyard
