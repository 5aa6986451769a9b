// A pool and the calling thread together, for a program that ticks one world at a time.
#pragma once

#include <deque>
#include <vector>

#include "base/threads/worker_pool.hpp"

namespace brainyard {

class ThreadTeam final : public Team {
 public:
  // The caller counts as one of the threads.
  explicit ThreadTeam(std::size_t threads) : pool_(make_helpers(threads)) {}

  void tick(World& world, const TickInput& input, TickOutput& output) {
    world.tick(input, output, caller_.workspace, helpers_.empty() ? nullptr : this);
  }
  void share(std::size_t count, const Job& job) override { pool_.share(count, job, caller_); }

  std::size_t size() const { return helpers_.size() + 1; }

 private:
  std::vector<Worker*> make_helpers(std::size_t threads) {
    std::vector<Worker*> made;
    while (size() < threads) made.push_back(&helpers_.emplace_back(size()));
    return made;
  }

  Worker caller_{0};
  std::deque<Worker> helpers_;
  WorkerPool pool_;
};

}  // namespace brainyard
