#include "server/worlds/world_host.hpp"

#include <future>
#include <thread>
#include <utility>

#include "base/threads/spare_memory.hpp"
#include "server/worlds/mailbox.hpp"
#include "server/worlds/shared_by_worlds.hpp"

namespace brainyard {
namespace {

constexpr Duration kSweepInterval = std::chrono::seconds(1);
constexpr Duration kStuckCheckInterval = std::chrono::milliseconds(50);
// A prime, so that the samples do not fall in step with a game's ticks.
constexpr Duration kSampleInterval = std::chrono::microseconds(997);

}  // namespace

WorldHost::WorldHost(const HostSetup& setup) : shared_(new SharedByWorlds{setup}) {
  keep_spare_memory();
  if (setup.archive) plan_sweep();
}

WorldHost::~WorldHost() { stop(); }

const HostSetup& WorldHost::setup() const { return shared_->setup; }

Mailboxes& WorldHost::mailboxes() { return shared_->mailboxes; }

HostThreads& WorldHost::threads() { return shared_->threads; }

CountTotals WorldHost::totals() const { return shared_->threads.totals(); }

std::vector<RunningTick> WorldHost::running_ticks() const { return shared_->threads.running_ticks(); }

double WorldHost::oldest_unanswered_seconds() { return shared_->unanswered.oldest_seconds(mailboxes()); }

void WorldHost::return_memory(bool anyway) {
  shared_->memory.return_memory(anyway);
  keep_spare_memory();
}

void WorldHost::deploy(Deployment deployment) { shared_->deployment.set(std::move(deployment)); }

std::shared_ptr<const Deployment> WorldHost::deployment() const { return shared_->deployment.get(); }

HostStatus WorldHost::status() const {
  return {.worlds = shared_->worlds.taken,
          .agents = shared_->agents.taken,
          .waiting_tasks = shared_->threads.workers.waiting_tasks(),
          .memory_bytes = shared_->memory.bytes.taken,
          .stuck = shared_->watchdog.stuck_ticks(),
          .times_stuck = shared_->watchdog.times_stuck(),
          .draining = shared_->takes_no_worlds(),
          .handing_over = shared_->handing_over(),
          .lacks_lease = shared_->in_cluster() && !setup().archive->shared()->has_lease()};
}

void WorldHost::set_draining(bool draining) {
  shared_->draining = draining;
  if (shared_->handing_over()) hand_all_over();
}

void WorldHost::begin_stopping() { shared_->stopping = true; }

void WorldHost::stop() {
  if (std::exchange(stopped_, true)) return;
  if (setup().archive && setup().threaded && !all_put_away_) put_all_away();
  threads().alarms.stop();
  threads().workers.stop();
  threads().store.stop();
}

bool WorldHost::put_all_away() {
  // Every task holds the promise, so the future is ready once the last of them has run or been dropped.
  auto round = std::make_shared<std::promise<void>>();
  const std::future<void> over = round->get_future();
  mailboxes().send_to_all(
      [round = std::move(round)](WorldSlot& slot, ThreadContext& context) { slot.put_away(context); }, true);
  while (over.wait_for(kStuckCheckInterval) == std::future_status::timeout && status().stuck.empty()) {
  }
  all_put_away_ = over.wait_for(Duration::zero()) == std::future_status::ready && status().stuck.empty();
  if (!all_put_away_) {
    // A task may be queued behind a tick for which no worker is left.
    ThreadContext context(0);
    for (const std::shared_ptr<Mailbox>& mailbox : mailboxes().all())
      mailbox->visit([&context](WorldSlot& slot) { slot.put_away(context); });
  }
  threads().alarms.stop();
  if (const std::uint64_t left = status().worlds; left > 0 && setup().archive)
    log_error("worlds that could not be stored before stopping: {}", left);
  return all_put_away_;
}

void WorldHost::plan_sweep() {
  threads().alarms.set(SteadyClock::now() + kSweepInterval, [this](Alarm) {
    if (shared_->in_cluster()) drop_worlds_of_ended_leases();
    if (shared_->handing_over()) hand_all_over();  // Some may have failed, or have been opening.
    threads().send_to_store([this] {
      setup().archive->sweep();
      plan_sweep();
    });
  });
}

// Each world looks at its lease before it answers. This frees those that nobody asks.
void WorldHost::drop_worlds_of_ended_leases() {
  const std::uint64_t lost = setup().archive->shared()->leases_lost();
  if (std::exchange(leases_lost_, lost) == lost) return;
  mailboxes().send_to_all([](WorldSlot& slot, ThreadContext& context) { slot.drop_if_lease_ended(context); });
}

void WorldHost::hand_all_over() {
  const std::lock_guard lock(hand_over_mutex_);
  // A world that became stuck keeps the last round from ending.
  if (!hand_over_round_.expired() && status().stuck.empty()) return;
  const auto round = std::make_shared<char>();
  hand_over_round_ = round;
  const WorldTask hand_over = [this, round](WorldSlot& slot, ThreadContext& context) {
    if (shared_->handing_over()) slot.put_away(context);
  };
  mailboxes().send_to_all(hand_over, true);
}

std::optional<NodeProfile::Result> WorldHost::take_profile(Duration time) {
  NodeProfile& profile = shared_->reports.profile;
  if (!profile.begin()) return std::nullopt;
  NodeProfile::Result result;
  const Instant began = SteadyClock::now();
  for (; !shared_->stopping && SteadyClock::now() < began + time; ++result.rounds) {
    std::this_thread::sleep_for(kSampleInterval);
    threads().request_samples();
  }
  result.time = SteadyClock::now() - began;
  // Samples come in as ticks end, and the slowest tick is the one that matters most.
  visit_all([](HostedWorld&) {});
  result.hits = profile.end();
  return result;
}

void WorldHost::visit_all(const Visitor& visitor) {
  for (const std::shared_ptr<Mailbox>& mailbox : mailboxes().all())
    mailbox->visit([&visitor](WorldSlot& slot) { visitor(*slot.world()); });
}

bool WorldHost::visit(const std::string& name, const Visitor& visitor) {
  const std::shared_ptr<Mailbox> mailbox = mailboxes().find(name);
  bool found = false;
  const auto look = [&](WorldSlot& slot) {
    found = true;
    visitor(*slot.world());
  };
  if (mailbox && !mailbox->visit(look))
    throw WorldStuck(
        fmt::format("world '{}' is stuck in a tick, and cannot be looked at until that ends", name));
  return found;
}

}  // namespace brainyard
