// Serves the watches, breakpoints and crowd counts that concern one pass over one chunk. A thread has one.
#pragma once

#include <random>

#include "core/debug/breakpoint.hpp"
#include "core/debug/crowd.hpp"
#include "core/engine/probe.hpp"

namespace brainyard::debug {

class alignas(64) PassProbe final : public ChunkProbe {
 public:
  explicit PassProbe(HostClock clock) : clock_(clock) {}

  void begin(ChunkRun& run);
  void follow(Row row, AgentPath& path);
  void wait_for(Breakpoint& breakpoint);
  void count_for(Crowd& crowd);
  bool has_work() const { return tallies_ || !followed_.empty() || !breakpoints_.empty(); }

  void run(PointIndex point, std::span<const Row> rows) override;
  void end() override;

 private:
  struct Followed {
    Row row;
    AgentPath* path;
  };
  struct Ended {
    std::size_t succeeded = 0;
    std::size_t failed = 0;
  };
  struct PastStep {
    PointIndex point;
    std::size_t rows_end;
  };

  [[gnu::always_inline]] inline Ended step(PointIndex index, std::span<const Row> rows);
  [[gnu::noinline]] void run_closely(PointIndex point, std::span<const Row> rows);
  void spring(PointIndex point, Happening what, std::span<const Row> rows);
  void remember(PointIndex point, std::span<const Row> rows);

  const HostClock clock_;
  ChunkRun* run_ = nullptr;
  bool only_counts_ = true;
  std::size_t first_command_ = 0;
  std::vector<Followed> followed_;

  PointTally* tallies_ = nullptr;
  std::uint32_t timing_weight_ = 0;  // How many passes this one stands for, if it is timed.
  std::minstd_rand timing_dice_;

  // Nobody knows who will reach a breakpoint, so while one waits, every step of the pass is remembered.
  std::vector<Breakpoint*> breakpoints_;
  std::vector<PastStep> past_steps_;
  std::vector<Row> past_rows_;
};

}  // namespace brainyard::debug
