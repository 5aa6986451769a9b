#include "base/threads/worker_pool.hpp"

#include <exception>
#include <utility>

#include "base/threads/thread_role.hpp"
#include "core/value/yield_point.hpp"

namespace brainyard {
namespace {

// The reserve steps in when tasks wait and no other thread has begun anything for this long.
constexpr Duration kHeldUp = std::chrono::milliseconds(20);

}  // namespace

struct WorkerPool::SharedJobs {
  // False once every job has been taken.
  bool run_next(Workspace& workspace) {
    const std::size_t index = next.fetch_add(1, std::memory_order_relaxed);
    if (index >= count) return false;
    begun.fetch_add(1, std::memory_order_relaxed);
    try {
      job(index, workspace);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
    return true;
  }

  const Job& job;
  const std::size_t count;
  std::atomic<std::uint64_t>& begun;
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  std::size_t helpers = 0;  // Under the pool's mutex.
};

WorkerPool::WorkerPool(const std::vector<Worker*>& workers, const char* name, Worker* reserve)
    : size_(workers.size()), reserve_(reserve) {
  try {
    for (Worker* worker : workers) start(*worker, name, &WorkerPool::work);
    if (reserve) start(*reserve, "reserve", &WorkerPool::stand_by);
  } catch (...) {
    stop();
    throw;
  }
}

void WorkerPool::start(Worker& worker, const char* name, void (WorkerPool::*loop)(Worker&)) {
  threads_.emplace_back([this, &worker, name, loop] {
    if (name) {
      set_thread_role(name, ThreadRole::kBulk);
      on_yield_point = offer_processor;
    }
    (this->*loop)(worker);
  });
}

void WorkerPool::stop() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  work_came_.notify_all();
  reserve_called_.notify_one();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void WorkerPool::submit(Task task, TaskLength length) {
  Lock lock(mutex_);
  (length == TaskLength::kBrief ? brief_ : long_).push_back(std::move(task));
  waiting_.fetch_add(1, std::memory_order_relaxed);
  const bool wakes_reserve = std::exchange(reserve_asleep_, false);
  lock.unlock();
  work_came_.notify_one();
  if (wakes_reserve) reserve_called_.notify_one();
}

void WorkerPool::work(Worker& worker) {
  worker.may_share = true;
  Lock lock(mutex_);
  while (true) {
    work_came_.wait(lock, [this] { return stopping_ || waiting_tasks() > 0 || !shared_.empty(); });
    if (waiting_tasks() == 0 && shared_.empty()) return;
    // Every brief task that is waiting now, then one long one, so that neither kind starves the other.
    for (std::size_t left = brief_.size(); left > 0 && !brief_.empty(); --left)
      run_first(brief_, lock, worker);
    if (!long_.empty()) {
      run_first(long_, lock, worker);
    } else if (!shared_.empty()) {
      help(*shared_.front(), lock, worker);
    }
  }
}

// It shares no tick, since the other threads could not help.
void WorkerPool::stand_by(Worker& reserve) {
  Lock lock(mutex_);
  for (std::uint64_t held_up_at = UINT64_MAX; !stopping_;) {
    if (waiting_tasks() == 0) {
      reserve_asleep_ = true;
      reserve_called_.wait(lock, [this] { return stopping_ || !reserve_asleep_; });
    }
    if (const std::uint64_t begun = begun_; begun != held_up_at) {
      reserve_called_.wait_for(lock, kHeldUp, [this] { return stopping_; });
      if (waiting_tasks() > 0) held_up_at = begun;
    } else if (waiting_tasks() > 0) {
      run_first(brief_.empty() ? long_ : brief_, lock, reserve);
    }
  }
}

bool WorkerPool::run_one(Worker& worker) {
  Lock lock(mutex_);
  if (waiting_tasks() == 0) return false;
  run_first(brief_.empty() ? long_ : brief_, lock, worker);
  return true;
}

void WorkerPool::run_first(Queue& queue, Lock& lock, Worker& worker) {
  Task task = std::move(queue.front());
  queue.pop_front();
  waiting_.fetch_sub(1, std::memory_order_relaxed);
  if (&worker != reserve_) begun_.fetch_add(1, std::memory_order_relaxed);
  lock.unlock();
  task(worker);
  task = nullptr;
  lock.lock();
}

void WorkerPool::help(SharedJobs& jobs, Lock& lock, Worker& worker) {
  ++jobs.helpers;
  lock.unlock();
  bool more = true;
  do {
    more = jobs.run_next(worker.workspace);
  } while (more && waiting_tasks() == 0);
  lock.lock();
  if (!more) std::erase(shared_, &jobs);
  if (--jobs.helpers == 0) helper_left_.notify_all();
}

void WorkerPool::share(std::size_t count, const Job& job, Worker& own) {
  SharedJobs jobs{job, count, begun_};
  if (size_ > (own.may_share ? 1 : 0)) {
    {
      const Lock lock(mutex_);
      shared_.push_back(&jobs);
    }
    work_came_.notify_all();
  }
  // Brief tasks may have as much of this thread's time as the jobs get.
  Duration credit{};
  for (Instant began = SteadyClock::now(); jobs.run_next(own.workspace);) {
    if (waiting_tasks() > 0) {
      credit += SteadyClock::now() - began;
      run_brief_tasks(credit, own);
    }
    began = SteadyClock::now();
  }
  Lock lock(mutex_);
  std::erase(shared_, &jobs);
  helper_left_.wait(lock, [&jobs] { return jobs.helpers == 0; });
  if (jobs.failure) std::rethrow_exception(jobs.failure);
}

void WorkerPool::run_brief_tasks(Duration& credit, Worker& worker) {
  worker.may_share = false;
  Lock lock(mutex_);
  while (credit > Duration::zero() && !brief_.empty()) {
    const Instant began = SteadyClock::now();
    run_first(brief_, lock, worker);
    credit -= SteadyClock::now() - began;
  }
  worker.may_share = true;
}

}  // namespace brainyard
