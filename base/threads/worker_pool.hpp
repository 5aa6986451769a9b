// The one pool of threads. It runs queued tasks, and shares out the jobs of a large tick among idle threads.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/threads/clock.hpp"
#include "core/engine/world.hpp"

namespace brainyard {

// What one thread needs to tick worlds.
struct Worker {
  explicit Worker(std::size_t index) : workspace(index) {}

  Workspace workspace;
  bool may_share = false;  // True on a pool's thread, unless it is in the middle of a shared tick.
};

// A brief task may run between two jobs of a shared tick. A long one waits for a free thread.
enum class TaskLength : std::uint8_t { kBrief, kLong };

class WorkerPool {
 public:
  using Job = Team::Job;
  using Task = std::function<void(Worker&)>;  // It must not throw.

  // Starts one thread for each worker. With a `name`, they are named so and give way to other threads.
  // A `reserve` gets a thread too, which takes tasks only while all the others are held up.
  explicit WorkerPool(const std::vector<Worker*>& workers, const char* name = nullptr,
                      Worker* reserve = nullptr);
  ~WorkerPool() { stop(); }

  void submit(Task task, TaskLength length);
  // As Team::share, here and on idle workers.
  void share(std::size_t count, const Job& job, Worker& own);
  // For a pool with no threads: runs one task here. False if there was none.
  bool run_one(Worker& worker);
  // Returns once no task is left.
  void stop();

  std::size_t size() const { return size_; }
  std::size_t waiting_tasks() const { return waiting_.load(std::memory_order_relaxed); }

 private:
  struct SharedJobs;
  using Lock = std::unique_lock<std::mutex>;
  using Queue = std::deque<Task>;

  void start(Worker& worker, const char* name, void (WorkerPool::*loop)(Worker&));
  void work(Worker& worker);
  void stand_by(Worker& reserve);
  void run_first(Queue& queue, Lock& lock, Worker& worker);
  void help(SharedJobs& jobs, Lock& lock, Worker& worker);
  void run_brief_tasks(Duration& credit, Worker& worker);

  const std::size_t size_;
  const Worker* const reserve_;
  std::mutex mutex_;
  std::condition_variable work_came_;
  std::condition_variable helper_left_;
  Queue brief_;
  Queue long_;
  std::vector<SharedJobs*> shared_;
  std::atomic<std::size_t> waiting_ = 0;
  bool stopping_ = false;
  std::atomic<std::uint64_t> begun_ = 0;  // Tasks and jobs, but for the reserve's tasks.
  std::condition_variable reserve_called_;
  bool reserve_asleep_ = false;
  std::vector<std::thread> threads_;
};

// The pool, as the team of a tick that `own`'s thread is running.
class PoolTeam final : public Team {
 public:
  PoolTeam(WorkerPool& pool, Worker& own) : pool_(pool), own_(own) {}

  void share(std::size_t count, const Job& job) override { pool_.share(count, job, own_); }

 private:
  WorkerPool& pool_;
  Worker& own_;
};

}  // namespace brainyard
