#include "base/threads/thread_team.hpp"

#include <utility>

namespace brainyard {

Crew::Crew(std::size_t threads) {
  for (std::size_t index = 0; index < threads; ++index) workers_.emplace_back(index);
  try {
    for (std::size_t index = 1; index < threads; ++index)
      helpers_.emplace_back([this, index] { help(workers_[index]); });
  } catch (...) {
    stop();
    throw;
  }
}

Crew::~Crew() { stop(); }

void Crew::stop() {
  {
    const std::lock_guard lock(guard_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Crew::tick(World& world, const TickInput& input, TickOutput& output) {
  world.tick(input, output, workers_.front(), helpers_.empty() ? nullptr : this);
}

void Crew::share(std::size_t count, const Job& job) {
  std::unique_lock lock(guard_);
  job_ = &job;
  jobs_ = count;
  next_job_ = 0;
  lock.unlock();
  changed_.notify_all();
  take_jobs(workers_.front());
  lock.lock();
  changed_.wait(lock, [this] { return busy_ == 0; });
  job_ = nullptr;
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

void Crew::help(Worker& worker) {
  std::unique_lock lock(guard_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || (job_ && next_job_ < jobs_); });
    if (stopping_) return;
    ++busy_;
    lock.unlock();
    take_jobs(worker);
    lock.lock();
    if (--busy_ == 0) changed_.notify_all();
  }
}

void Crew::take_jobs(Worker& worker) {
  for (std::size_t job = next_job_++; job < jobs_; job = next_job_++) {
    try {
      (*job_)(job, worker);
    } catch (...) {
      const std::lock_guard lock(guard_);
      thrown_ = std::current_exception();
    }
  }
}

}  // namespace brainyard
