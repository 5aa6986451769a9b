#include "server/worlds/hosted_world.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "core/engine/hot_memory.hpp"
#include "core/engine/snapshot.hpp"
#include "server/worlds/agent_trace.hpp"
#include "server/worlds/shared_by_worlds.hpp"

namespace brainyard {
namespace {

// By how many agents the changes would grow the world.
std::uint64_t growth_of(const World& world, const TickInput& changes, bool despawns_count) {
  std::unordered_set<AgentId> leaving;
  std::unordered_set<AgentId> coming;
  for (const AgentId agent : changes.despawn) {
    if (despawns_count && world.has_agent(agent)) leaving.insert(agent);
  }
  for (const Spawn& spawn : changes.spawn) {
    const bool taken = despawns_count && world.has_agent(spawn.agent) && !leaving.contains(spawn.agent);
    if (!taken) coming.insert(spawn.agent);
  }
  return coming.size() - std::min(coming.size(), leaving.size());
}

}  // namespace

Refusal lease_ended(std::string_view world) {
  return {RefusalCode::kUnavailable,
          fmt::format("this server's lease on world '{}' has ended; connect again and open it", world)};
}

HostedWorld::HostedWorld(SharedByWorlds& shared, const std::string& name, World world,
                         std::shared_ptr<Version> version, std::uint64_t seed, std::uint64_t epoch)
    : shared_(shared),
      name_(name),
      world_(std::move(world)),
      version_(std::move(version)),
      seed_(seed),
      kept_(shared.setup.options.kept_replies, shared.setup.options.kept_bytes),
      agents_(shared.agents),
      memory_(shared.memory),
      ownership_(name, epoch),
      storage_(
          world_, [this] { return copy(); }, shared.threads) {
  agents_.set(world_.agent_count());
  memory_.measure(world_, 0);
  ++version_->worlds;
}

void HostedWorld::restore(const Resumption& found) {
  if (found.claim.hz > 0) clock_ = std::make_unique<WorldClock>(found.claim.hz);
  if (found.checkpoint.epoch != epoch()) return;  // The rest was a former holder's.
  if (clock_) clock_->restore(found.checkpoint);
  for (const std::string& reply : found.checkpoint.replies) {
    if (std::optional<TickOutput> output = restore_output(reply))
      kept_.keep(std::make_shared<TickOutput>(std::move(*output)), reply.size());
  }
}

void HostedWorld::end(ThreadContext& context) {
  for (const auto& observer : observers_) observer->world_ends(*this);
  if (trace_) trace_->end();
  ownership_.release();
  shared_.epochs.retire(name_, epoch());
  context.counters.add(Count::kAgentsAwake, -static_cast<std::int64_t>(agents_awake_));
  --version_->worlds;
}

WorldWeight HostedWorld::weight(const Request* request) const {
  if (request ? request->op != Op::kTick : !clock_) return cost_.weight(agents_.count());
  const TickInput& changes = request ? request->changes : clock_->pending().joined();
  const std::uint64_t agents = world_.agent_count() + changes.spawn.size();
  const bool holds =
      request && !request->version.empty()
          ? request->version == version_->hash
          : deployment_ == shared_.deployment.number() ||
                cost_.holds_under(*shared_.deployment.get()->version_for(name_)->library, world_);
  return holds && cost_.is_known(changes, agents) ? cost_.weight(agents) : WorldWeight::kHeavy;
}

void HostedWorld::note_hot_memory(HotMemory& memory) const {
  memory.add_object(*this);
  if (name_.size() >= sizeof(std::string) / 2) memory.add_items(name_);  // A short one lies in the string.
  if (storage_.stored()) memory.add_object(*storage_.stored());
  if (!kept_.all().empty()) {
    memory.add_object(kept_.all().back());
    memory.add_output(*kept_.all().back().output);
  }
  memory.add_world(world_);
}

void HostedWorld::reopen(const Request& open, bool takes_over) {
  if (takes_over) ownership_.begin_epoch(storage_.stored() ? storage_.stored()->cluster_epoch() : 0);
  pushes_tables_ = false;
  const bool runs_freely = open.hz || (open.epoch && clock_);
  if (takes_over || (runs_freely && !clock_)) kept_.acknowledge(world_.tick_number());
  if (runs_freely) {
    const double rate = open.hz.value_or(hz());
    if (!clock_) clock_ = std::make_unique<WorldClock>(rate);
    clock_->start(rate, world_.time(), !open.epoch);
  } else {
    clock_.reset();
    agents_.set(world_.agent_count());
  }
}

void HostedWorld::repeat_pushes(ThreadContext& context) {
  if (!clock_) return;
  for (const KeptReplies::Kept& kept : kept_.all()) send(*kept.output, nullptr, context);
}

std::optional<Refusal> HostedWorld::tick(const Request& request, const std::shared_ptr<Version>& named,
                                         ThreadContext& context) {
  const Instant began = SteadyClock::now();
  if (request.tick <= world_.tick_number() && !clock_) {
    if (const TickOutput* kept = kept_.find(request.tick)) {
      context.counters.add(Count::kRepeatedTicks);
      send(*kept, &request, context);
      return std::nullopt;
    }
  }
  if (std::optional<Refusal> refusal = check_tick(request)) return refusal;
  if (std::optional<Refusal> refusal = reserve_agents(request.changes, true)) return refusal;
  if (request.version.empty()) {
    follow_deployment();
  } else if (request.version != version_->hash) {
    if (!named || !move_to(named)) {
      agents_.set(world_.agent_count());
      return Refusal{RefusalCode::kUnknownVersion,
                     fmt::format("this server cannot run the world under version '{}'", request.version)};
    }
    deployment_ = 0;
  }

  kept_.acknowledge(request.ack.value_or(request.tick - 1));
  const ThreadTicks::Entry running = list_as_running(began, context);
  std::shared_ptr<TickOutput> output = run_tick(request.changes, context);
  if (storage_.lease_ended()) return lease_ended(name_);
  const std::size_t bytes = send(*output, &request, context);
  account_for(request.changes, *output, began, context);
  kept_.keep(std::move(output), bytes);
  storage_.after_tick(began, !request.version.empty(), context);
  return std::nullopt;
}

std::optional<Refusal> HostedWorld::check_tick(const Request& request) const {
  const TickNumber expected = world_.tick_number() + 1;
  if (clock_) {
    return Refusal{RefusalCode::kBadMessage, "this world is free-running; send update, not tick"};
  }
  if (request.tick != expected) {
    return Refusal{RefusalCode::kBadTick, fmt::format("expected tick {}, not {}", expected, request.tick),
                   expected};
  }
  if (request.ack && *request.ack >= request.tick) {
    return Refusal{RefusalCode::kBadTick,
                   fmt::format("tick {} cannot acknowledge tick {}", request.tick, *request.ack), expected};
  }
  if (request.changes.time < world_.time()) {
    return Refusal{RefusalCode::kBadTime, fmt::format("time {} is before the world's time, {}",
                                                      seconds_from_micros(request.changes.time),
                                                      seconds_from_micros(world_.time()))};
  }
  return std::nullopt;
}

ReplyBody HostedWorld::update(Request& request, std::size_t bytes) {
  if (!clock_) {
    return Refusal{RefusalCode::kBadMessage, "update is for a world that was opened with hz; send tick"};
  }
  if (!clock_->has_seen(request)) {
    const PendingChanges& pending = clock_->pending();
    const std::uint64_t most = shared_.setup.options.update_bytes;
    if (!pending.empty() && pending.bytes() + bytes > most) {
      return Refusal{
          RefusalCode::kLimit,
          fmt::format("more than {} bytes of updates wait for the next tick (--max-update-bytes)", most)};
    }
    // An earlier update may have despawned the same agent, so despawns count only in the first.
    if (std::optional<Refusal> refusal = reserve_agents(request.changes, pending.empty())) return *refusal;
    clock_->add(request, bytes, world_);
  }
  pushes_tables_ = request.tables;
  if (request.ack) {
    clock_->expect_acknowledgements();
    kept_.acknowledge(*request.ack);
  }
  return Updated{request.seq};
}

void HostedWorld::tick_freely(std::int64_t missed, ThreadContext& context) {
  if (!clock_ || !ownership_.holder()->listening()) return;
  const Instant began = SteadyClock::now();
  context.counters.add(Count::kLateTicks, missed);
  const TickInput changes = clock_->take_input(missed);
  const bool keeps = clock_->acknowledges();
  follow_deployment();
  const ThreadTicks::Entry running = list_as_running(began, context);
  std::shared_ptr<TickOutput> output = run_tick(changes, context);
  if (storage_.lease_ended()) return;
  const bool has_news = output->command_count() > 0 || !output->report.errors.empty();
  const std::size_t bytes = has_news ? send(*output, nullptr, context) : 0;
  account_for(changes, *output, began, context);
  if (has_news && keeps) {
    kept_.keep(std::move(output), bytes);
  } else {
    kept_.recycle(std::move(output));
  }
  storage_.after_tick(began, false, context);
}

std::optional<Refusal> HostedWorld::reserve_agents(const TickInput& changes, bool despawns_count) {
  if (agents_.grow(changes.spawn.size())) return std::nullopt;
  const std::uint64_t wanted = growth_of(world_, changes, despawns_count);
  if (agents_.grow(wanted)) return std::nullopt;
  return Refusal{RefusalCode::kLimit,
                 fmt::format("{} more agents would pass the server's limit of {} agents (--max-agents)",
                             wanted, shared_.agents.most)};
}

bool HostedWorld::move_to(const std::shared_ptr<Version>& version) {
  if (version == version_) return true;
  if (!world_.adopt(version->library)) return false;
  storage_.note_version(version->hash);
  if (!cost_.holds_under(*version->library, world_)) cost_.forget();
  --version_->worlds;
  ++version->worlds;
  version_ = version;
  return true;
}

void HostedWorld::follow_deployment() {
  const std::uint64_t number = shared_.deployment.number();
  if (number == deployment_) return;
  const std::shared_ptr<Version> wanted = shared_.deployment.get()->version_for(name_);
  if (move_to(wanted)) {
    deployment_ = number;
    return;
  }
  // An agent took up the tree after the version had been checked. The world moves once no agent uses it.
  shared_.reports.fault_log.write(
      LogLevel::kWarn,
      fmt::format("staying on version {}, as {} lacks a tree in use", version_->hash, wanted->hash),
      {{"world", name_}});
}

ThreadTicks::Entry HostedWorld::list_as_running(Instant began, ThreadContext& context) {
  return {context.ticks,
          {name_, version_->hash, world_.tick_number() + 1, agents_.count(), began, storage_.stored(),
           storage_.was_stuck()}};
}

std::shared_ptr<TickOutput> HostedWorld::run_tick(const TickInput& changes, ThreadContext& context) {
  for (const auto& observer : observers_) observer->before_tick(*this, changes);
  std::shared_ptr<TickOutput> output = kept_.blank();
  const bool shares = context.may_share && cost_.worth_sharing(changes, agents_.count());
  PoolTeam team(shared_.threads.workers, context);
  world_.set_memory_room(
      memory_.room(std::clamp<std::uint64_t>(shared_.worlds.taken, 1, shared_.setup.threads())));
  world_.tick(changes, *output, context.workspace, shares ? &team : nullptr);
  agents_.set(world_.agent_count());
  std::erase_if(observers_,
                [&](const auto& observer) { return !observer->after_tick(*this, changes, *output); });
  return output;
}

// A push if nobody `asked`.
std::size_t HostedWorld::send(const TickOutput& output, const Request* asked, ThreadContext& context) {
  const std::optional<TickNumber> durable = storage_.durable_for(output.tick);
  return ownership_.holder()->reply(
      asked ? CommandsReply{asked->ref, name_, output, durable, false, asked->tables}
            : CommandsReply{{}, name_, output, durable, true, pushes_tables_},
      context);
}

void HostedWorld::account_for(const TickInput& changes, const TickOutput& output, Instant began,
                              ThreadContext& context) {
  const std::uint64_t awake = output.report.agents_run;
  context.counters.add(Count::kAgentsAwake,
                       static_cast<std::int64_t>(awake - std::exchange(agents_awake_, awake)));
  memory_.measure(world_, kept_.bytes());
  shared_.reports.add(name_, output, *version_, context.counters);
  if (output.report.faults > 0) shared_.reports.explain_new_fault(name_, world_, output);
  if (trace_ && !trace_->record(world_, output)) end_trace(*trace_);
  const Duration cost = SteadyClock::now() - began;
  cost_.add(cost, changes, world_.agent_count());
  if (context.serves_network) context.counters.add(Count::kInlineTicks);
  context.counters.add_tick(cost);
}

// This only copies. The function in the result does the slow encoding, on any thread.
StoredWorld::Copy HostedWorld::copy() {
  Checkpoint head{.epoch = epoch(), .tick = world_.tick_number(), .version = version_->hash};
  if (clock_) clock_->save(head);
  FrozenWorld frozen = freeze_world(world_);
  const std::uint64_t bytes = frozen.bytes() + kept_.bytes();
  // Lending an output makes the next tick allocate a new one. For just one, saving it now is quicker.
  std::vector<std::shared_ptr<const TickOutput>> outputs;
  if (kept_.all().size() == 1) {
    head.replies.push_back(save_output(*kept_.all().front().output));
  } else {
    outputs = kept_.lend();
  }
  return {bytes, [head = std::move(head), frozen = std::move(frozen), outputs = std::move(outputs)] {
            Checkpoint checkpoint = head;
            checkpoint.snapshot = frozen.save();
            checkpoint.replies.reserve(outputs.size());
            for (const auto& output : outputs) checkpoint.replies.push_back(save_output(*output));
            return checkpoint;
          }};
}

bool HostedWorld::begin_trace(const std::shared_ptr<AgentTrace>& trace) {
  if (trace_) return false;
  trace_ = trace;
  world_.trace(trace->agent());
  return true;
}

void HostedWorld::end_trace(const AgentTrace& trace) {
  if (trace_.get() != &trace) return;
  world_.trace(std::nullopt);
  std::exchange(trace_, nullptr)->end();
}

}  // namespace brainyard
