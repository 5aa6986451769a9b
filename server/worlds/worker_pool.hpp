// The threads that do long work. They share the jobs of a large tick, and brief tasks slip in between jobs.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "proto/messages/messages.hpp"
#include "server/worlds/counters.hpp"

namespace brainyard {

// What a thread needs to run worlds. Each worker, network thread and store thread has one.
struct alignas(64) ThreadContext {
  explicit ThreadContext(std::size_t index) : workspace(index) {}

  Workspace workspace;
  Counters counters;
  std::unique_ptr<Request> spare_request;
  std::size_t sessions = 0;  // That this thread drives.
  bool may_share = false;    // True on a worker, unless it is already in the middle of a shared tick.
  bool may_wait = false;     // True on a store thread, which waits for the disk and runs no tick.
};

class Task {
 public:
  virtual ~Task() = default;
  virtual void run(ThreadContext& context) noexcept = 0;
};

enum class TaskLength : std::uint8_t { kBrief, kLong };

class WorkerPool {
 public:
  using Job = Team::Job;

  // One thread for each context.
  explicit WorkerPool(const std::vector<ThreadContext*>& contexts);
  ~WorkerPool() { stop(); }

  void submit(std::shared_ptr<Task> task, TaskLength length);
  // As Team::share, here and on idle workers.
  void share(std::size_t count, const Job& job, ThreadContext& own);
  // For a pool with no threads: runs one task here. False if there was none.
  bool run_one(ThreadContext& context);
  // Returns once no task is left.
  void stop();

  std::size_t size() const { return size_; }
  std::size_t waiting_tasks() const { return waiting_.load(std::memory_order_relaxed); }

 private:
  struct SharedJobs;
  using Lock = std::unique_lock<std::mutex>;
  using Queue = std::deque<std::shared_ptr<Task>>;

  void work(ThreadContext& context);
  void run_first(Queue& queue, Lock& lock, ThreadContext& context);
  void help(SharedJobs& jobs, Lock& lock, ThreadContext& context);
  void run_brief_tasks(Duration& credit, ThreadContext& context);

  const std::size_t size_;
  std::mutex mutex_;
  std::condition_variable work_came_;
  std::condition_variable helper_left_;
  Queue brief_;
  Queue long_;
  std::vector<SharedJobs*> shared_;
  std::atomic<std::size_t> waiting_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

// The pool, as the team of a tick that one of its threads is running.
class PoolTeam final : public Team {
 public:
  PoolTeam(WorkerPool& pool, ThreadContext& own) : pool_(pool), own_(own) {}

  void share(std::size_t count, const Job& job) override { pool_.share(count, job, own_); }

 private:
  WorkerPool& pool_;
  ThreadContext& own_;
};

}  // namespace brainyard
