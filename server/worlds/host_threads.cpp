#include "server/worlds/host_threads.hpp"

#include "server/storage/world_archive.hpp"

namespace brainyard {
namespace {

// Two, so that one large write does not hold up every `open`.
constexpr std::size_t kFolderThreads = 2;
// These mostly wait for the network.
constexpr std::size_t kClusterThreads = 8;

std::size_t store_threads(const WorldArchive* archive) {
  if (!archive) return 0;
  return archive->shared() ? kClusterThreads : kFolderThreads;
}

std::deque<ThreadContext> drivers_and_reserve(std::size_t drivers) {
  std::deque<ThreadContext> contexts;
  while (contexts.size() < drivers) contexts.emplace_back(contexts.size()).serves_network = true;
  contexts.emplace_back(drivers);
  return contexts;
}

}  // namespace

HostThreads::HostThreads(const HostSetup& setup)
    : contexts_(drivers_and_reserve(setup.drivers)),
      alarms(setup.threaded),
      workers(add_contexts(setup.threaded ? setup.workers : 0, false), "worker",
              setup.threaded ? &contexts_[setup.drivers] : nullptr),
      store(add_contexts(setup.threaded ? store_threads(setup.archive) : 0, true), "store") {}

std::vector<Worker*> HostThreads::add_contexts(std::size_t count, bool may_wait) {
  std::vector<Worker*> added(count);
  for (Worker*& worker : added) {
    worker = &contexts_.emplace_back(contexts_.size());
    contexts_.back().may_wait = may_wait;
  }
  return added;
}

void HostThreads::send_to_store(std::function<void()> work) {
  auto task = [work = std::move(work)](Worker&) {
    try {
      work();
    } catch (const std::exception& error) {
      log_error("work on the store failed: {}", error.what());
    }
  };
  store.submit(std::move(task), TaskLength::kLong);
}

CountTotals HostThreads::totals() const {
  CountTotals totals;
  for (const ThreadContext& context : contexts_) context.counters.add_to(totals);
  return totals;
}

std::vector<RunningTick> HostThreads::running_ticks() const {
  std::vector<RunningTick> ticks;
  for (const ThreadContext& context : contexts_) context.ticks.list(ticks);
  return ticks;
}

std::vector<RunningTick> HostThreads::age_ticks(double seconds, double stuck_after) {
  std::vector<RunningTick> newly_stuck;
  for (ThreadContext& context : contexts_) context.ticks.age(seconds, stuck_after, newly_stuck);
  return newly_stuck;
}

void HostThreads::request_samples() {
  for (ThreadContext& context : contexts_) context.workspace.request_sample();
}

}  // namespace brainyard
