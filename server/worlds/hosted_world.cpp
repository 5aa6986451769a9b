#include "server/worlds/hosted_world.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/engine/hot_memory.hpp"
#include "server/worlds/agent_trace.hpp"
#include "server/worlds/session.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

// Sleeping agents cost nothing until they all wake, so a world's size counts as well as its last ticks.
constexpr std::size_t kLightAgents = 4096;
constexpr std::size_t kMediumAgents = 32768;
constexpr Duration kLightTick = std::chrono::microseconds(300);
constexpr Duration kMediumTick = std::chrono::milliseconds(2);
// The least time between two tries to store a world that nobody came back for.
constexpr double kPutAwayRetrySeconds = 1;

}  // namespace

Refusal unknown_world(std::string_view name) {
  return {RefusalCode::kUnknownWorld, fmt::format("there is no world '{}'; send open first", name)};
}

HostedWorld::HostedWorld(WorldHost& host, std::string name) : host_(host), name_(std::move(name)) {}

HostedWorld::~HostedWorld() = default;

WorldWeight HostedWorld::weight() const {
  if (!state_) return WorldWeight::kLight;
  if (state_->agent_places <= kLightAgents && state_->tick_cost <= kLightTick) return WorldWeight::kLight;
  if (state_->agent_places > kMediumAgents || state_->tick_cost > kMediumTick) return WorldWeight::kHeavy;
  return state_->tick_cost <= kLightTick ? WorldWeight::kQuick : WorldWeight::kMedium;
}

void HostedWorld::note_hot_memory(HotMemory& memory) const {
  if (!state_) return;
  memory.add_object(*state_);
  if (name_.size() >= sizeof(std::string) / 2) memory.add_items(name_);  // A short one lies in the string.
  if (state_->stored) memory.add_object(*state_->stored);
  if (!state_->kept.all().empty()) {
    memory.add_object(state_->kept.all().back());
    memory.add_output(*state_->kept.all().back().output);
  }
  memory.add_world(state_->world);
}

void HostedWorld::answer(Session& from, Request& request, std::size_t bytes, ThreadContext& context) {
  std::optional<ReplyBody> body;
  if (drop_if_lapsed(context)) {
    body = lease_lapsed();
  } else {
    body = dispatch(from, request, bytes, context);
    if (body && drop_if_lapsed(context)) body = lease_lapsed();
  }
  if (body) from.reply({request.ref, name_, std::move(*body)}, context);
}

// Gives the reply, unless it has been sent.
std::optional<ReplyBody> HostedWorld::dispatch(Session& from, Request& request, std::size_t bytes,
                                               ThreadContext& context) {
  if (request.op == Op::kOpen) {
    if (std::optional<Refusal> refusal = open(from, request, context)) return std::move(*refusal);
    return std::nullopt;
  }
  if (!state_) return from.why_absent(name_, unknown_world(name_));
  if (holder() != &from) {
    return from.why_absent(
        name_,
        {RefusalCode::kNotOwner,
         fmt::format("this connection does not hold world '{}', which is in epoch {}", name_, epoch())});
  }
  switch (request.op) {
    case Op::kTick:
      if (std::optional<Refusal> refusal = tick(from, request, context)) return std::move(*refusal);
      return std::nullopt;
    case Op::kUpdate:
      return update(request, bytes);
    case Op::kInspect:
      return inspect(request.agent);
    case Op::kList:
      return AgentList{world().list()};
    case Op::kExport:
      return export_brains(request.agents);
    case Op::kClose:
      return close(context);
    default:
      return Refusal{RefusalCode::kBadMessage, fmt::format("{} is not for a world", name_of(request.op))};
  }
}

void HostedWorld::create(std::uint64_t seed, std::uint64_t epoch) {
  const std::uint64_t deployment = host_.deployment_number();
  const std::shared_ptr<Version> version = host_.deployment()->version_for(name_);
  std::optional<World> empty;
  try {
    empty.emplace(version->library, seed);
  } catch (...) {
    host_.world_places().give_back(1);
    throw;
  }
  install(std::move(*empty), version, seed, epoch);
  state_->deployment = deployment;
}

void HostedWorld::install(World world, const std::shared_ptr<Version>& version, std::uint64_t seed,
                          std::uint64_t epoch) {
  const HostOptions& options = host_.options();
  try {
    state_ = std::make_unique<State>(State{.world = std::move(world),
                                           .version = version,
                                           .kept = KeptReplies(options.kept_replies, options.kept_bytes),
                                           .seed = seed,
                                           .epoch = epoch});
  } catch (...) {
    host_.world_places().give_back(1);
    throw;
  }
  ++version->worlds;
  host_.announce(*this);
}

void HostedWorld::hand_to(Session& session) {
  if (state_->holder) state_->holder->let_go(name_);
  state_->holder = session.shared_from_this();
  // If it has closed already, the news queues behind the requests that it sent first.
  if (!session.hold(name_)) host_.holder_left(name_, state_->holder);
}

void HostedWorld::holder_left(const Session& session, ThreadContext& context) {
  if (holder() != &session) return;
  state_->holder.reset();
  set_alarm(SteadyClock::now() + duration_of(host_.options().linger), &HostedWorld::expire);
  // Its game may never be back to resend anything. A server that is stopping stores it in a moment anyway.
  if (!host_.draining()) begin_checkpoint(context);
}

void HostedWorld::expire(ThreadContext& context) {
  if (put_away(context)) return log_debug("world '{}' left memory, as nobody came back for it", name_);
  const double wait = std::max(host_.options().linger, kPutAwayRetrySeconds);
  set_alarm(SteadyClock::now() + duration_of(wait), &HostedWorld::expire);
}

void HostedWorld::lose(std::string_view cause, ThreadContext& context) {
  if (!state_) return;
  discard(context);
  context.counters.add(Count::kWorldsLost);
  host_.fault_log().write(LogLevel::kError, fmt::format("a world was lost: {}", cause), {{"world", name_}});
}

void HostedWorld::discard(ThreadContext& context) {
  for (const auto& observer : state_->observers) observer->world_ends(*this);
  cancel_alarm();
  if (state_->holder) state_->holder->let_go(name_);
  if (state_->trace) state_->trace->end();
  host_.retire_epoch(name_, epoch());
  host_.agent_places().give_back(state_->agent_places);
  host_.world_places().give_back(1);
  context.counters.add(Count::kAgentsAwake, -static_cast<std::int64_t>(state_->agents_awake));
  --state_->version->worlds;
  state_.reset();
  pinned_ = {};
}

ReplyBody HostedWorld::inspect(AgentId agent) const {
  if (std::optional<AgentDetails> details = state_->world.inspect(agent)) return std::move(*details);
  return Refusal{RefusalCode::kUnknownAgent, fmt::format("world '{}' has no agent {}", name_, agent)};
}

ReplyBody HostedWorld::export_brains(const std::vector<AgentId>& agents) const {
  Exported exported{state_->world.tick_number()};
  std::uint64_t bytes = 0;
  for (const AgentId agent : agents) {
    bytes += exported.brains.emplace_back(state_->world.export_brain(agent).value_or("")).size();
    if (bytes <= host_.options().export_bytes) continue;
    return Refusal{RefusalCode::kLimit,
                   fmt::format("these brains take more than {} bytes (--max-export-bytes)",
                               host_.options().export_bytes)};
  }
  return exported;
}

bool HostedWorld::begin_trace(const std::shared_ptr<AgentTrace>& trace) {
  if (state_->trace) return false;
  state_->trace = trace;
  world().trace(trace->agent());
  return true;
}

void HostedWorld::end_trace(const AgentTrace& trace) {
  if (state_->trace.get() != &trace) return;
  world().trace(std::nullopt);
  std::exchange(state_->trace, nullptr)->end();
}

void HostedWorld::set_alarm(Instant when, void (HostedWorld::*ring)(ThreadContext&)) {
  cancel_alarm();
  state_->alarm = host_.alarms().set(when, [&host = host_, name = name_, ring](Alarm alarm) {
    host.send_task(
        name,
        [alarm, ring](HostedWorld& world, ThreadContext& context) {
          // It may have been replaced while the task was queued.
          if (world.state_->alarm != alarm) return;
          world.state_->alarm = {};
          (world.*ring)(context);
        },
        ring == &HostedWorld::expire);
  });
}

void HostedWorld::cancel_alarm() {
  if (state_->alarm != Alarm()) host_.alarms().cancel(std::exchange(state_->alarm, {}));
}

}  // namespace brainyard
