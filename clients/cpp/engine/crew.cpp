#include "clients/cpp/engine/crew.hpp"

namespace brainyard::game {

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

void Crew::tick(brainyard::World& world, const TickInput& input, TickOutput& output) {
  const std::size_t jobs = world.begin_tick(input, output, workers_.front());
  std::unique_lock lock(guard_);
  world_ = &world;
  jobs_ = jobs;
  next_job_ = 0;
  lock.unlock();
  if (jobs > 1) changed_.notify_all();
  take_jobs(workers_.front());
  lock.lock();
  changed_.wait(lock, [this] { return busy_ == 0; });
  world_ = nullptr;
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  world.finish_tick();
}

void Crew::help(Worker& worker) {
  std::unique_lock lock(guard_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || (world_ && next_job_ < jobs_); });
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
      world_->run_job(job, worker);
    } catch (...) {
      const std::lock_guard lock(guard_);
      thrown_ = std::current_exception();
    }
  }
}

}  // namespace brainyard::game
