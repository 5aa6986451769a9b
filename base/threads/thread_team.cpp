#include "base/threads/thread_team.hpp"

#include <utility>

namespace brainyard {

ThreadTeam::ThreadTeam(std::size_t threads) {
  for (std::size_t index = 0; index < threads; ++index) workspaces_.emplace_back(index);
  try {
    for (std::size_t index = 1; index < threads; ++index)
      helpers_.emplace_back([this, index] { help(workspaces_[index]); });
  } catch (...) {
    stop();
    throw;
  }
}

ThreadTeam::~ThreadTeam() { stop(); }

void ThreadTeam::stop() {
  {
    const std::lock_guard lock(guard_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadTeam::tick(World& world, const TickInput& input, TickOutput& output) {
  world.tick(input, output, workspaces_.front(), helpers_.empty() ? nullptr : this);
}

void ThreadTeam::share(std::size_t count, const Job& job) {
  std::unique_lock lock(guard_);
  job_ = &job;
  jobs_ = count;
  next_job_ = 0;
  lock.unlock();
  changed_.notify_all();
  take_jobs(workspaces_.front());
  lock.lock();
  changed_.wait(lock, [this] { return busy_ == 0; });
  job_ = nullptr;
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

void ThreadTeam::help(Workspace& workspace) {
  std::unique_lock lock(guard_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || (job_ && next_job_ < jobs_); });
    if (stopping_) return;
    ++busy_;
    lock.unlock();
    take_jobs(workspace);
    lock.lock();
    if (--busy_ == 0) changed_.notify_all();
  }
}

void ThreadTeam::take_jobs(Workspace& workspace) {
  for (std::size_t job = next_job_++; job < jobs_; job = next_job_++) {
    try {
      (*job_)(job, workspace);
    } catch (...) {
      const std::lock_guard lock(guard_);
      thrown_ = std::current_exception();
    }
  }
}

}  // namespace brainyard
