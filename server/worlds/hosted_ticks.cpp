#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "server/storage/stored_world.hpp"
#include "server/worlds/agent_trace.hpp"
#include "server/worlds/hosted_world.hpp"
#include "server/worlds/session.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

// Below this, waking other workers costs more than they would save.
constexpr Duration kWorthSharing = std::chrono::microseconds(100);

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

std::optional<Refusal> HostedWorld::tick(Session& from, const Request& request, ThreadContext& context) {
  const Instant began = SteadyClock::now();
  State& state = *state_;
  const PinnedVersion pinned = std::exchange(pinned_, {});
  if (request.tick <= world().tick_number() && !state.free_run) {
    if (const TickOutput* kept = state.kept.find(request.tick)) {
      context.counters.add(Count::kRepeatedTicks);
      from.reply(CommandsReply{request.ref, name_, *kept, durable_for(*kept)}, context);
      return std::nullopt;
    }
  }
  if (std::optional<Refusal> refusal = check_tick(request)) return refusal;
  if (std::optional<Refusal> refusal = reserve_agents(request.changes, true)) return refusal;
  if (request.version.empty()) {
    follow_deployment();
  } else if (request.version != state.version->hash) {
    if (!pinned.version || !move_to(pinned.version)) {
      settle_agents();
      if (!pinned.trouble.empty()) return Refusal{RefusalCode::kUnavailable, pinned.trouble};
      return Refusal{RefusalCode::kUnknownVersion,
                     fmt::format("this server cannot run the world under version '{}'", request.version)};
    }
    state.deployment = 0;
  }

  state.kept.acknowledge(request.ack.value_or(request.tick - 1));
  std::shared_ptr<TickOutput> output = run_tick(request.changes, context);
  if (drop_if_lapsed(context)) return lease_lapsed();
  const std::size_t bytes =
      from.reply(CommandsReply{request.ref, name_, *output, durable_for(*output)}, context);
  account_for(*output, began, context);
  state.kept.keep(std::move(output), bytes);
  checkpoint_if_due(began, !request.version.empty(), context);
  return std::nullopt;
}

std::optional<Refusal> HostedWorld::check_tick(const Request& request) const {
  const World& world = state_->world;
  const TickNumber expected = world.tick_number() + 1;
  if (state_->free_run) {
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
  if (request.changes.time < world.time()) {
    return Refusal{RefusalCode::kBadTime,
                   fmt::format("time {} is before the world's time, {}",
                               seconds_from_micros(request.changes.time), seconds_from_micros(world.time()))};
  }
  return std::nullopt;
}

ReplyBody HostedWorld::update(Request& request, std::size_t bytes) {
  if (!state_->free_run) {
    return Refusal{RefusalCode::kBadMessage, "update is for a world that was opened with hz; send tick"};
  }
  FreeRun& run = *state_->free_run;
  const bool repeated = request.seq && run.last_seq && *request.seq <= *run.last_seq;
  if (!repeated) {
    if (!run.pending.empty() && run.pending.bytes() + bytes > host_.options().update_bytes) {
      return Refusal{RefusalCode::kLimit,
                     fmt::format("more than {} bytes of updates wait for the next tick (--max-update-bytes)",
                                 host_.options().update_bytes)};
    }
    // Behind other updates, a despawn may be of an agent that one of them has already given up.
    if (std::optional<Refusal> refusal = reserve_agents(request.changes, run.pending.empty()))
      return *refusal;
    run.pending.add(request.changes, bytes, [this](AgentId agent) { return world().has_agent(agent); });
    if (request.seq) run.last_seq = request.seq;
  }
  if (request.ack) {
    run.acknowledges = true;
    state_->kept.acknowledge(*request.ack);
  }
  return Updated{request.seq};
}

void HostedWorld::set_pace(const Request& open) {
  std::optional<FreeRun>& run = state_->free_run;
  if (!open.hz && !(open.epoch && run)) {
    run.reset();
    return settle_agents();
  }
  if (!run) {
    run = FreeRun{};
    state_->kept.acknowledge(world().tick_number());
  }
  if (!open.epoch) {
    run->last_seq.reset();
    run->applied_seq.reset();
    run->acknowledges = false;
  }
  run->hz = open.hz.value_or(run->hz);
  run->first_time = world().time();
  run->periods = 0;
  run->due = SteadyClock::now() + duration_of(1 / run->hz);
  set_alarm(run->due, &HostedWorld::tick_freely);
}

void HostedWorld::tick_freely(ThreadContext& context) {
  const Instant began = SteadyClock::now();
  State& state = *state_;
  FreeRun& run = *state.free_run;
  const Duration period = duration_of(1 / run.hz);
  // A late world takes one longer step, rather than a burst of ticks that would make it later still.
  const std::int64_t missed = (began - run.due) / period;
  run.due += period * (missed + 1);
  set_alarm(run.due, &HostedWorld::tick_freely);
  if (!state.holder->listening()) return;

  context.counters.add(Count::kLateTicks, missed);
  run.periods += missed + 1;
  TickInput changes = run.pending.take();
  run.applied_seq = run.last_seq;
  changes.time = run.first_time + std::llround(static_cast<double>(run.periods) * 1e6 / run.hz);
  follow_deployment();
  std::shared_ptr<TickOutput> output = run_tick(changes, context);
  if (drop_if_lapsed(context)) return;
  const bool has_news = output->command_count() > 0 || !output->report.errors.empty();
  const std::size_t bytes =
      has_news ? state.holder->reply(CommandsReply{{}, name_, *output, durable_for(*output), true}, context)
               : 0;
  account_for(*output, began, context);
  if (has_news && run.acknowledges) {
    state.kept.keep(std::move(output), bytes);
  } else {
    state.kept.recycle(std::move(output));
  }
  checkpoint_if_due(began, false, context);
}

std::optional<Refusal> HostedWorld::reserve_agents(const TickInput& changes, bool despawns_count) {
  std::uint64_t wanted = changes.spawn.size();
  if (wanted == 0) return std::nullopt;
  if (!host_.agent_places().take(wanted)) {
    wanted = growth_of(world(), changes, despawns_count);
    if (!host_.agent_places().take(wanted)) {
      return Refusal{RefusalCode::kLimit,
                     fmt::format("{} more agents would pass the server's limit of {} agents (--max-agents)",
                                 wanted, host_.options().agents)};
    }
  }
  state_->agent_places += wanted;
  return std::nullopt;
}

void HostedWorld::settle_agents() {
  const std::uint64_t agents = world().agent_count();
  const std::uint64_t reserved = std::exchange(state_->agent_places, agents);
  if (reserved > agents) host_.agent_places().give_back(reserved - agents);
  if (reserved < agents) host_.agent_places().take_anyway(agents - reserved);
}

bool HostedWorld::move_to(const std::shared_ptr<Version>& version) {
  if (version == state_->version) return true;
  if (!world().adopt(version->library)) return false;
  if (state_->stored) state_->stored->needs().change_to(version->hash, world().tick_number());
  --state_->version->worlds;
  ++version->worlds;
  state_->version = version;
  return true;
}

void HostedWorld::follow_deployment() {
  const std::uint64_t number = host_.deployment_number();
  if (number == state_->deployment) return;
  const std::shared_ptr<Version> wanted = host_.deployment()->version_for(name_);
  if (move_to(wanted)) {
    state_->deployment = number;
    return;
  }
  // An agent took up the tree after the version had been checked. The world moves once no agent uses it.
  host_.fault_log().write(
      LogLevel::kWarn,
      fmt::format("staying on version {}, as {} lacks a tree in use", state_->version->hash, wanted->hash),
      {{"world", name_}});
}

std::shared_ptr<TickOutput> HostedWorld::run_tick(const TickInput& changes, ThreadContext& context) {
  for (const auto& observer : state_->observers) observer->before_tick(*this, changes);
  std::shared_ptr<TickOutput> output = state_->kept.blank();
  const bool large = state_->tick_cost >= kWorthSharing || weight() != WorldWeight::kLight;
  PoolTeam team(host_.pool(), context);
  world().tick(changes, *output, context.workspace, context.may_share && large ? &team : nullptr);
  settle_agents();
  std::erase_if(state_->observers,
                [&](const auto& observer) { return !observer->after_tick(*this, changes, *output); });
  return output;
}

void HostedWorld::account_for(const TickOutput& output, Instant began, ThreadContext& context) {
  const TickReport& report = output.report;
  const auto add = [&context](Count count, std::uint64_t amount) {
    context.counters.add(count, static_cast<std::int64_t>(amount));
  };
  add(Count::kAgentsRun, report.agents_run);
  add(Count::kAgentsAwake, report.agents_run - std::exchange(state_->agents_awake, report.agents_run));
  add(Count::kCommands, output.command_count());
  add(Count::kFaults, report.faults);
  add(Count::kEventsDropped, report.events_dropped);
  Version& version = *state_->version;
  if (report.agents_run > 0) version.agents_run.fetch_add(report.agents_run, std::memory_order_relaxed);
  if (report.faults > 0) version.faults.fetch_add(report.faults, std::memory_order_relaxed);
  if (report.faults > 0 || !report.log.empty()) log_report(output);
  if (!report.samples.empty()) host_.profile().add(report.samples);
  if (state_->trace && !state_->trace->record(world(), output)) end_trace(*state_->trace);

  const Duration cost = SteadyClock::now() - began;
  state_->tick_cost += (cost - state_->tick_cost) / 4;
  context.counters.add_tick(cost);
}

void HostedWorld::log_report(const TickOutput& output) const {
  const TickReport& report = output.report;
  const auto write = [&](LimitedLog& log, LogLevel level, std::string_view text, AgentId agent) {
    log.write(level, text,
              {{"world", name_}, {"tick", std::to_string(output.tick)}, {"agent", std::to_string(agent)}});
  };
  for (const LogLine& line : report.log) {
    const bool counts_rest = &line == &report.log.back() && report.log_lines_left_out > 0;
    write(host_.brain_log(), line.level,
          counts_rest
              ? fmt::format("{} (and {} more lines in this tick)", line.text, report.log_lines_left_out)
              : line.text,
          line.agent);
  }
  const auto fault = std::find_if(report.errors.begin(), report.errors.end(), [](const TickError& error) {
    return error.code == ErrorCode::kScriptError || error.code == ErrorCode::kBudgetExceeded;
  });
  if (fault == report.errors.end()) return;
  const std::string rest =
      report.faults > 1 ? fmt::format(" (and {} more in this tick)", report.faults - 1) : "";
  write(host_.fault_log(), LogLevel::kWarn,
        fmt::format("{}: {}{}", name_of(fault->code), fault->message, rest), fault->agent.value_or(0));
}

}  // namespace brainyard
