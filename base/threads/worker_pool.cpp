#include "base/threads/worker_pool.hpp"

#include <exception>

#include "base/threads/thread_role.hpp"
#include "core/value/yield_point.hpp"

namespace brainyard {

struct WorkerPool::SharedJobs {
  // False once every job has been taken.
  bool run_next(Workspace& workspace) {
    const std::size_t index = next.fetch_add(1, std::memory_order_relaxed);
    if (index >= count) return false;
    try {
      job(index, workspace);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
    return true;
  }

  const Job& job;
  const std::size_t count;
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  std::size_t helpers = 0;  // Under the pool's mutex.
};

WorkerPool::WorkerPool(const std::vector<Worker*>& workers, const char* name) : size_(workers.size()) {
  try {
    for (Worker* worker : workers) {
      threads_.emplace_back([this, worker, name] {
        if (name) {
          set_thread_role(name, ThreadRole::kBulk);
          on_yield_point = offer_processor;
        }
        work(*worker);
      });
    }
  } catch (...) {
    stop();
    throw;
  }
}

void WorkerPool::stop() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  work_came_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void WorkerPool::submit(Task task, TaskLength length) {
  {
    const Lock lock(mutex_);
    (length == TaskLength::kBrief ? brief_ : long_).push_back(std::move(task));
    waiting_.fetch_add(1, std::memory_order_relaxed);
  }
  work_came_.notify_one();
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
  SharedJobs jobs{job, count};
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
