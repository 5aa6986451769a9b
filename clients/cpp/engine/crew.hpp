// The threads that share a tick's jobs with the caller.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "core/engine/world.hpp"

namespace brainyard::game {

class Crew {
 public:
  explicit Crew(std::size_t threads);
  ~Crew();

  void tick(brainyard::World& world, const TickInput& input, TickOutput& output);

 private:
  void stop();
  void help(Worker& worker);
  void take_jobs(Worker& worker);

  std::vector<Worker> workers_;  // The first is the caller's.
  std::vector<std::thread> helpers_;

  std::mutex guard_;
  std::condition_variable changed_;
  brainyard::World* world_ = nullptr;  // Set while there may be jobs to take.
  std::size_t jobs_ = 0;
  std::atomic<std::size_t> next_job_ = 0;
  std::size_t busy_ = 0;
  std::exception_ptr thrown_;
  bool stopping_ = false;
};

}  // namespace brainyard::game
