#include "server/worlds/world_host.hpp"

#include <fmt/core.h>

#include <future>
#include <utility>

#include "base/settings/program_version.hpp"
#include "server/storage/world_archive.hpp"
#include "server/worlds/mailbox.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kShards = 64;
constexpr double kBrainLogBurstSeconds = 5;
// Two, so that one large write does not hold up every `open`.
constexpr std::size_t kFolderThreads = 2;
// These mostly wait for the network.
constexpr std::size_t kClusterThreads = 8;
constexpr Duration kSweepInterval = std::chrono::seconds(1);

// The workers', the drivers', and then the store threads'.
std::vector<std::unique_ptr<ThreadContext>> make_contexts(const HostSetup& setup) {
  const std::size_t for_store = !setup.archive            ? 0
                                : setup.archive->shared() ? kClusterThreads
                                                          : kFolderThreads;
  std::vector<std::unique_ptr<ThreadContext>> contexts(setup.threads() + for_store);
  for (std::size_t index = 0; index < contexts.size(); ++index) {
    contexts[index] = std::make_unique<ThreadContext>(index);
    contexts[index]->may_wait = index >= setup.threads();
  }
  return contexts;
}

std::vector<ThreadContext*> some_contexts(const std::vector<std::unique_ptr<ThreadContext>>& all,
                                          std::size_t begin, std::size_t end) {
  std::vector<ThreadContext*> some(end - begin);
  for (std::size_t index = begin; index < end; ++index) some[index - begin] = all[index].get();
  return some;
}

class StoreTask final : public Task {
 public:
  explicit StoreTask(std::function<void()> work) : work_(std::move(work)) {}

  void run(ThreadContext&) noexcept override {
    try {
      work_();
    } catch (const std::exception& error) {
      log_error("work on the store failed: {}", error.what());
    }
  }

 private:
  std::function<void()> work_;
};

// Every task of one visit holds this, so it goes when the last of them has run or been dropped.
struct Visit {
  ~Visit() { over.set_value(failure); }

  std::mutex mutex;
  std::exception_ptr failure;
  std::promise<std::exception_ptr> over;
};

}  // namespace

WorldHost::WorldHost(const HostSetup& setup)
    : setup_(setup),
      wire_limits_{setup.options.frame_bytes, setup.limits.value_depth},
      world_places_(setup.options.worlds),
      agent_places_(setup.options.agents),
      brain_log_(setup.options.brain_log_rate, setup.options.brain_log_rate * kBrainLogBurstSeconds),
      contexts_(make_contexts(setup)),
      shards_(kShards),
      alarms_(setup.threaded),
      pool_(some_contexts(contexts_, 0, setup.threaded ? setup.workers : 0)),
      store_pool_(
          some_contexts(contexts_, setup.threads(), setup.threaded ? contexts_.size() : setup.threads())) {
  if (archive()) plan_sweep();
}

void WorldHost::stop() {
  if (std::exchange(stopped_, true)) return;
  alarms_.stop();
  if (archive() && setup_.threaded) put_all_away();
  pool_.stop();
  store_pool_.stop();
}

void WorldHost::put_all_away() {
  std::atomic<std::uint64_t> failed = 0;
  auto shared = std::make_shared<Visit>();
  const std::future<std::exception_ptr> over = shared->over.get_future();
  for (const std::string& name : names()) {
    const WorldTask put_away = [shared, &failed](HostedWorld& world, ThreadContext& context) {
      if (!world.put_away(context)) ++failed;
    };
    send_task(name, put_away, true);
  }
  shared.reset();
  over.wait();
  if (failed > 0) log_error("worlds that could not be stored before stopping: {}", failed.load());
}

void WorldHost::plan_sweep() {
  alarms_.set(SteadyClock::now() + kSweepInterval, [this](Alarm) {
    if (in_cluster()) drop_lapsed_worlds();
    if (handing_over()) hand_all_over();  // Some may have failed, or have been opening.
    send_to_store([this] {
      archive()->sweep();
      plan_sweep();
    });
  });
}

bool WorldHost::in_cluster() const { return archive() && archive()->shared(); }

bool WorldHost::lacks_lease() const { return in_cluster() && !archive()->shared()->has_lease(); }

// Each world looks at its lease before it answers. This frees those that nobody asks.
void WorldHost::drop_lapsed_worlds() {
  const std::uint64_t lost = archive()->shared()->leases_lost();
  if (std::exchange(leases_lost_, lost) == lost) return;
  for (const std::string& name : names())
    send_task(name, [](HostedWorld& world, ThreadContext& context) { world.drop_if_lapsed(context); });
}

void WorldHost::set_draining(bool draining) {
  draining_ = draining;
  if (handing_over()) hand_all_over();
}

void WorldHost::hand_all_over() {
  const std::lock_guard lock(hand_over_mutex_);
  if (!hand_over_round_.expired()) return;
  const auto round = std::make_shared<char>();
  hand_over_round_ = round;
  const WorldTask hand_over = [this, round](HostedWorld& world, ThreadContext& context) {
    if (handing_over()) world.put_away(context);
  };
  for (const std::string& name : names()) send_task(name, hand_over, true);
}

void WorldHost::send_to_store(std::function<void()> work) {
  store_pool_.submit(std::make_shared<StoreTask>(std::move(work)), TaskLength::kLong);
}

void WorldHost::deploy(Deployment deployment) {
  auto next = std::make_shared<const Deployment>(std::move(deployment));
  const std::lock_guard lock(deployment_mutex_);
  deployment_.swap(next);
  ++deployment_number_;
}

std::shared_ptr<const Deployment> WorldHost::deployment() const {
  const std::lock_guard lock(deployment_mutex_);
  return deployment_;
}

std::shared_ptr<Version> WorldHost::find_version(std::string_view hash) const {
  const std::shared_ptr<const Deployment> now = deployment();
  if (now->live->hash == hash) return now->live;
  return now->canary && now->canary->hash == hash ? now->canary : nullptr;
}

CountTotals WorldHost::totals() const {
  CountTotals totals;
  for (const auto& context : contexts_) context->counters.add_to(totals);
  return totals;
}

void WorldHost::request_samples() {
  for (const auto& context : contexts_) context->workspace.request_sample();
}

Welcome WorldHost::welcome() const {
  const HostOptions& own = options();
  const Limits& engine = setup_.limits;
  return {kProtocolVersion,
          fmt::format("brainyard {}", program_version()),
          {{"frame_bytes", own.frame_bytes},
           {"value_depth", engine.value_depth},
           {"blackboard_bytes", engine.blackboard_bytes},
           {"agent_commands", engine.agent_commands},
           {"agent_events", engine.agent_events},
           {"agent_steps", engine.agent_steps},
           {"reply_errors", engine.reply_errors},
           {"shared_bytes", engine.shared_bytes},
           {"entities", engine.entities},
           {"agents", own.agents},
           {"worlds", own.worlds},
           {"connections", setup_.connections},
           {"kept_replies", own.kept_replies},
           {"kept_bytes", own.kept_bytes},
           {"export_bytes", own.export_bytes},
           {"update_bytes", own.update_bytes}}};
}

WorldHost::Shard& WorldHost::shard_of(const std::string& name) {
  return shards_[std::hash<std::string>()(name) % kShards];
}

std::shared_ptr<Mailbox> WorldHost::find(const std::string& name, bool create) {
  Shard& shard = shard_of(name);
  const std::lock_guard lock(shard.mutex);
  if (const auto found = shard.mailboxes.find(name); found != shard.mailboxes.end()) return found->second;
  return create ? shard.mailboxes.emplace(name, std::make_shared<Mailbox>(*this, name)).first->second
                : nullptr;
}

bool WorldHost::post(const std::string& name, QueuedWork& work, bool create) {
  while (const std::shared_ptr<Mailbox> mailbox = find(name, create)) {
    if (mailbox->post(work)) return true;
    forget(*mailbox);
  }
  return false;
}

void WorldHost::forget(const Mailbox& mailbox) {
  Shard& shard = shard_of(mailbox.name());
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.mailboxes.find(mailbox.name());
  if (found != shard.mailboxes.end() && found->second.get() == &mailbox) shard.mailboxes.erase(found);
}

void WorldHost::resume(const std::string& name) {
  if (const std::shared_ptr<Mailbox> mailbox = find(name)) mailbox->resume();
}

void WorldHost::send_task(const std::string& name, WorldTask task, bool uses_store) {
  QueuedWork work{.task = std::move(task), .uses_store = uses_store && archive()};
  post(name, work);
}

void WorldHost::holder_left(const std::string& name, std::shared_ptr<const Session> holder) {
  send_task(name, [holder = std::move(holder)](HostedWorld& world, ThreadContext& context) {
    world.holder_left(*holder, context);
  });
}

std::vector<std::string> WorldHost::names() {
  std::vector<std::string> all;
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.mutex);
    for (const auto& entry : shard.mailboxes) all.push_back(entry.first);
  }
  return all;
}

void WorldHost::visit_all(const std::function<void(HostedWorld&)>& visit) { visit_each(names(), visit); }

bool WorldHost::visit(const std::string& name, const std::function<void(HostedWorld&)>& visit) {
  bool found = false;
  visit_each({name}, [&](HostedWorld& world) {
    found = true;
    visit(world);
  });
  return found;
}

void WorldHost::visit_each(const std::vector<std::string>& names,
                           const std::function<void(HostedWorld&)>& visit) {
  auto shared = std::make_shared<Visit>();
  std::future<std::exception_ptr> over = shared->over.get_future();
  for (const std::string& name : names) {
    send_task(name, [shared, &visit](HostedWorld& world, ThreadContext&) {
      const std::lock_guard lock(shared->mutex);
      try {
        visit(world);
      } catch (...) {
        shared->failure = std::current_exception();  // The visitor's failure, and not the world's.
      }
    });
  }
  shared.reset();
  if (const std::exception_ptr failure = over.get()) std::rethrow_exception(failure);
}

std::uint64_t& WorldHost::retired_epoch(Shard& shard, const std::string& name) {
  return shard.retired_epochs[std::hash<std::string>()(name) / kShards % shard.retired_epochs.size()];
}

std::uint64_t WorldHost::first_epoch(const std::string& name) {
  Shard& shard = shard_of(name);
  const std::lock_guard lock(shard.mutex);
  return retired_epoch(shard, name) + 1;
}

void WorldHost::retire_epoch(const std::string& name, std::uint64_t epoch) {
  Shard& shard = shard_of(name);
  const std::lock_guard lock(shard.mutex);
  std::uint64_t& highest = retired_epoch(shard, name);
  highest = std::max(highest, epoch);
}

}  // namespace brainyard
