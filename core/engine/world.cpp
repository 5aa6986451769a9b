#include "core/engine/world.hpp"

#include "core/engine/changes.hpp"
#include "core/engine/check_input.hpp"
#include "core/engine/event_queues.hpp"
#include "core/engine/exported_brain.hpp"
#include "core/engine/inspect.hpp"
#include "core/engine/migrate.hpp"
#include "core/engine/space.hpp"
#include "core/engine/tick_jobs.hpp"
#include "core/engine/world_bytes.hpp"
#include "core/game/game_file.hpp"

namespace brainyard {
namespace {

void reset_report(TickReport& report) {
  report.errors.clear();
  report.log.clear();
  report.trace.clear();
  report.samples.clear();
  report.agents_cut = report.work = 0;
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
  all.work += part.work;
  all.agents_cut += part.agents_cut;
  all.events_dropped += part.events_dropped;
  reset_report(part);
}

// One tick's flood of commands must not keep its memory for good.
void clear_batch(CommandBatch& batch) {
  constexpr std::size_t kMostKept = 1 << 15;
  const std::size_t used = batch.commands.size() + batch.arguments.size();
  if (batch.commands.capacity() + batch.arguments.capacity() > kMostKept + 8 * used) batch = {};
  batch.clear();
}

void take_up_next_version(WorldState& world, Workspace& workspace) {
  const bool tables_changed =
      tables_hash_of(world.library->game.get()) != tables_hash_of(world.next_library->game.get());
  migrate(world, std::exchange(world.next_library, nullptr), workspace.state());
  world.space = nullptr;
  for (JobOutput& output : world.progress->outputs) {
    output.mail.searches.clear();
    output.mail.radii.clear();
  }
  // An agent may be waiting on a cell, though its tree is the same.
  if (tables_changed) world.for_each_chunk([](Chunk& chunk) { chunk.wake_all(); });
  for (auto& entry : world.trees) {
    entry.second.proven = false;
    review_ignored_events(world, entry.second);
  }
  ByteRoom& room = world.progress->outputs.front().room;
  world.stored_bytes += room.grown;
  // Only then can keys have lost their columns, and variables kept by name take more.
  if (world.extra_keys.size() == WorldFacts::kMostExtraKeys)
    world.stored_bytes = static_cast<std::int64_t>(count_stored_bytes(world));
  room = room_for_tick(world);
}

bool may_abort_agents(const TickInput& input) {
  const auto brings_brain = [](const Spawn& spawn) { return !spawn.brain.is_null(); };
  return !input.control.empty() || std::any_of(input.spawn.begin(), input.spawn.end(), brings_brain);
}

// `mended` must last until the tick ends.
void begin_tick(WorldState& world, const TickInput& input, TickOutput& output, Workspace& workspace,
                Team* team, std::unique_ptr<TickInput>& mended) {
  TickInProgress& progress = *world.progress;
  progress.input = &input;
  progress.output = &output;
  if (progress.outputs.empty()) progress.outputs.emplace_back();
  if (output.batches.empty()) output.batches.emplace_back();
  for (CommandBatch& batch : output.batches) clear_batch(batch);
  reset_report(output.report);
  output.tick = ++world.tick;
  output.time = world.now = input.time;

  Changes(world, workspace.state()).despawn();
  JobOutput& of_changes = progress.outputs.front();
  of_changes.room = room_for_tick(world);
  of_changes.spent_on_aborts.clear();
  of_changes.work_on_aborts = 0;
  // Exit handlers that the changes run see space as the last tick left it.
  if (world.next_library) {
    update_space(world);
    take_up_next_version(world, workspace);
  }
  if (world.library->uses_space && may_abort_agents(input)) update_space(world);
  if (world.library->game) mended = without_bad_values(input, *world.library, output.report);
  if (mended) progress.input = mended.get();
  output.version = world.library->version;
  if (output.words != world.library->words) output.words = world.library->words;
  Changes(world, workspace.state()).apply(team);
  update_space(world);
  wake_for_new_members(world);
}

void finish_tick(WorldState& world) {
  TickInProgress& progress = *world.progress;
  TickReport& report = progress.output->report;
  for (JobOutput& output : progress.outputs) merge_report(report, output.report, world.library->limits);
  ByteRoom room = room_after_jobs(progress);
  for (JobOutput& output : progress.outputs) room.give_back(std::exchange(output.mail.bytes, 0));
  if (world.space) world.space->watch(world);
  deliver_mail(world, report, room);
  world.stored_bytes += room.grown;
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
  const bool borrows = !world.progress;
  if (borrows) world.progress = std::move(workspace.spare_progress_);
  if (!world.progress) world.progress = std::make_unique<TickInProgress>();
  std::unique_ptr<TickInput> mended;
  begin_tick(world, input, output, workspace, team, mended);
  run_jobs(world, workspace, team);
  finish_tick(world);
  // Small worlds share their thread's, which stays in the cache. A world that may have made it large keeps
  // it.
  if (borrows && agent_count() <= kMostAgentsInASmallWorld && output.report.work < kLittleWork)
    workspace.spare_progress_ = std::move(world.progress);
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

std::uint64_t World::memory_bytes() const {
  std::uint64_t bytes = sizeof(WorldState) + std::max<std::int64_t>(state_->stored_bytes, 0);
  state_->for_each_chunk([&bytes](const Chunk& chunk) { bytes += chunk.column_bytes(); });
  return bytes;
}

void World::set_memory_room(std::uint64_t bytes) { state_->memory_room = std::min(bytes, kNoLimit); }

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
