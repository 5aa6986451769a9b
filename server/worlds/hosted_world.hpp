// A world as the protocol sees it: who holds it, in which epoch, what it may be asked again, and its clock.
// One thread uses it at a time; its Mailbox sees to that.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/threads/alarm_clock.hpp"
#include "proto/messages/messages.hpp"
#include "server/worlds/deployment.hpp"
#include "server/worlds/kept_replies.hpp"
#include "server/worlds/pending_changes.hpp"
#include "server/worlds/worker_pool.hpp"
#include "server/worlds/world_observer.hpp"

namespace brainyard {

class AgentTrace;
class HostedWorld;
class HotMemory;
class Lease;
class Session;
class StoredWorld;
class WorldHost;
struct Checkpoint;
struct Resumption;

// Work that the server does on a world between two of its ticks.
using WorldTask = std::function<void(HostedWorld&, ThreadContext&)>;

// Where a world's ticks should run, by what they have cost lately.
enum class WorldWeight : std::uint8_t {
  kLight,   // On the network thread that read the request.
  kQuick,   // There too, if that thread serves nothing else; otherwise as kMedium.
  kMedium,  // On a worker, ahead of long tasks and between their jobs.
  kHeavy,   // On all idle workers.
};

Refusal unknown_world(std::string_view name);

class HostedWorld {
 public:
  HostedWorld(WorldHost& host, std::string name);
  ~HostedWorld();

  // Ask before `answer`: true if the request belongs on a store thread. Asked on one, it loads the version
  // that a tick names, after which that tick belongs elsewhere.
  bool needs_store(const Session& from, const Request& request, const ThreadContext& context);
  // Sends exactly one reply, unless it throws.
  void answer(Session& from, Request& request, std::size_t bytes, ThreadContext& context);
  void holder_left(const Session& session, ThreadContext& context);
  // Throws the world away after a failure that may have left it half changed.
  void lose(std::string_view cause, ThreadContext& context);

  const std::string& name() const { return name_; }
  bool exists() const { return state_ != nullptr; }
  WorldWeight weight() const;
  void note_hot_memory(HotMemory& memory) const;

  // These need exists().
  World& world() { return state_->world; }
  const Version& version() const { return *state_->version; }
  const Session* holder() const { return state_->holder.get(); }
  std::uint64_t epoch() const { return state_->epoch; }
  std::uint64_t seed() const { return state_->seed; }
  double hz() const { return state_->free_run ? state_->free_run->hz : 0; }
  std::uint64_t agents_awake() const { return state_->agents_awake; }
  Duration tick_cost() const { return state_->tick_cost; }
  // On a store thread, if there is a store. Stores the world and drops it from memory; or gives false.
  bool put_away(ThreadContext& context);
  // True if it has just left memory, as another server may have it by now.
  bool drop_if_lapsed(ThreadContext& context);
  void observe(std::shared_ptr<WorldObserver> observer) { state_->observers.push_back(std::move(observer)); }
  // False if another trace is under way.
  bool begin_trace(const std::shared_ptr<AgentTrace>& trace);
  void end_trace(const AgentTrace& trace);

 private:
  struct FreeRun {
    double hz = 0;
    Micros first_time = 0;  // Game time is this and a whole number of periods, so it does not drift.
    std::uint64_t periods = 0;
    Instant due;
    PendingChanges pending;
    std::optional<std::uint64_t> last_seq;
    std::optional<std::uint64_t> applied_seq;  // What last_seq was at the last tick.
    bool acknowledges = false;                 // Pushes are kept only for a client that says which it has.
  };

  struct State {
    World world;
    std::shared_ptr<Version> version;
    KeptReplies kept;
    std::uint64_t seed = 0;
    std::uint64_t epoch = 0;
    std::shared_ptr<Session> holder;
    std::optional<FreeRun> free_run;
    std::shared_ptr<AgentTrace> trace;
    std::vector<std::shared_ptr<WorldObserver>> observers;
    Alarm alarm;                     // The next free-running tick; without a holder, the end of lingering.
    std::uint64_t deployment = 0;    // The last one that it followed.
    std::uint64_t agent_places = 0;  // Its part of the server's limit: its agents, and those about to spawn.
    std::uint64_t agents_awake = 0;
    Duration tick_cost{};  // A moving average.

    std::shared_ptr<StoredWorld> stored;  // Null without a store.
    std::shared_ptr<const Lease> lease;   // Null outside a cluster.
    TickNumber checkpoint_tick = 0;       // Of the last one begun.
    Instant checkpoint_time;
    bool memory_prepared = false;  // For the next one.
    bool catching_up = false;  // It came from the store, and has since run only ticks that named a version.
  };

  // What was found for the tick about to be answered.
  struct PinnedVersion {
    std::string hash;
    std::shared_ptr<Version> version;
    std::string trouble;  // Why the store could not be asked.
  };

  // hosted_world.cpp: the life of a world, and requests that only look.
  std::optional<ReplyBody> dispatch(Session& from, Request& request, std::size_t bytes,
                                    ThreadContext& context);
  void create(std::uint64_t seed, std::uint64_t epoch);
  void install(World world, const std::shared_ptr<Version>& version, std::uint64_t seed, std::uint64_t epoch);
  void hand_to(Session& session);
  void discard(ThreadContext& context);
  ReplyBody inspect(AgentId agent) const;
  ReplyBody export_brains(const std::vector<AgentId>& agents) const;
  void set_alarm(Instant when, void (HostedWorld::*ring)(ThreadContext&));
  void cancel_alarm();
  void expire(ThreadContext& context);

  // hosted_opening.cpp: `open` and `close`.
  std::optional<Refusal> open(Session& from, const Request& request, ThreadContext& context);
  std::optional<Refusal> open_here(Session& from, const Request& request,
                                   const std::shared_ptr<StoredWorld>& stored, ThreadContext& context);
  std::optional<Refusal> check_open(const Request& request, const Resumption* found) const;
  std::optional<Refusal> take_places(const Resumption* found);
  void confirm_open(Session& to, const Request& request, bool resumed, ThreadContext& context);
  ReplyBody close(ThreadContext& context);

  // hosted_ticks.cpp: ticks, asked for or free-running.
  std::optional<Refusal> tick(Session& from, const Request& request, ThreadContext& context);
  std::optional<Refusal> check_tick(const Request& request) const;
  ReplyBody update(Request& request, std::size_t bytes);
  void set_pace(const Request& open);
  void tick_freely(ThreadContext& context);
  std::optional<Refusal> reserve_agents(const TickInput& changes, bool despawns_count);
  void settle_agents();
  bool move_to(const std::shared_ptr<Version>& version);
  void follow_deployment();
  std::shared_ptr<TickOutput> run_tick(const TickInput& changes, ThreadContext& context);
  void account_for(const TickOutput& output, Instant began, ThreadContext& context);
  void log_report(const TickOutput& output) const;

  // hosted_storage.cpp: checkpoints, coming back from them, and leaving for another server.
  bool find_pinned_version(const Session& from, const Request& tick, const ThreadContext& context);
  void resume(Resumption& found, std::shared_ptr<StoredWorld> stored);
  void attach(std::shared_ptr<StoredWorld> stored);
  void store_opening(bool rebase);
  std::function<Checkpoint()> freeze(std::uint64_t& bytes);
  Checkpoint capture();
  Refusal lease_lapsed() const;
  void give_up(const Refusal& why, ThreadContext& context);
  void checkpoint_if_due(Instant now, bool resent, ThreadContext& context);
  void begin_checkpoint(ThreadContext& context);
  std::optional<TickNumber> durable_for(const TickOutput& output) const;

  WorldHost& host_;
  const std::string name_;
  std::unique_ptr<State> state_;
  PinnedVersion pinned_;
};

}  // namespace brainyard
