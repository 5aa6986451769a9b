// A team with threads of its own, for a program that ticks one world at a time.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "core/engine/world.hpp"

namespace brainyard {

class ThreadTeam final : public Team {
 public:
  // The caller counts as one of the threads.
  explicit ThreadTeam(std::size_t threads);
  ~ThreadTeam() override;

  void tick(World& world, const TickInput& input, TickOutput& output);
  void share(std::size_t count, const Job& job) override;

  std::size_t size() const { return workspaces_.size(); }

 private:
  void stop();
  void help(Workspace& workspace);
  void take_jobs(Workspace& workspace);

  std::vector<Workspace> workspaces_;  // The first is the caller's.
  std::vector<std::thread> helpers_;

  std::mutex guard_;
  std::condition_variable changed_;
  const Job* job_ = nullptr;  // Set while there may be jobs to take.
  std::size_t jobs_ = 0;
  std::atomic<std::size_t> next_job_ = 0;
  std::size_t busy_ = 0;
  std::exception_ptr thrown_;
  bool stopping_ = false;
};

}  // namespace brainyard
