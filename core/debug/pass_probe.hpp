// Serves the watches, breakpoints and crowd counts that concern one pass over one chunk. A thread has one.
#pragma once

#include <random>

#include "core/debug/breakpoint.hpp"
#include "core/debug/crowd.hpp"
#include "core/engine/probe.hpp"

namespace brainyard::debug {

class alignas(64) PassProbe final : public ChunkProbe, ReadListener {
 public:
  explicit PassProbe(HostClock clock) : clock_(clock) {}

  void begin(ChunkRun& run);
  void follow(Row row, AgentPath& path);
  void wait_for(Breakpoint& breakpoint);
  void count_for(Crowd& crowd);
  bool has_work() const { return tallies_ || !followed_.empty() || !breakpoints_.empty(); }

  void run(PointIndex point, std::span<const Row> rows) override;
  void end() override;
  // A machine has taken a transition, in a step that this listens to.
  void took(const Agent& at_transition);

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
  struct Heard {
    Row row;
    std::size_t step;  // Its place in `past_steps_`.
    Evaluation evaluation;
  };

  bool evaluate(const Agent& agent, const Expression& expression, Environment& environment,
                Value& result) override;
  void picked(const Agent& agent, std::span<const Value> chosen) override;

  [[gnu::always_inline]] inline Ended step(PointIndex index, std::span<const Row> rows);
  [[gnu::noinline]] void run_closely(PointIndex point, std::span<const Row> rows);
  void spring(PointIndex point, Happening what, std::span<const Row> rows);
  void remember(PointIndex point, std::span<const Row> rows);
  void start_listening(PointIndex point, std::span<const Row> rows);
  void stop_listening();
  void hear_entry(const Point& point, Row row);
  void catch_up(AgentPath& path, Row row) const;
  bool listens_to(Row row) const { return hears_everybody_ || listened_.has(row); }
  void note(const Agent& agent, Evaluation evaluation);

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
  bool hears_everybody_ = false;  // What the steps read is remembered too.

  const TreePlan* plan_ = nullptr;  // That of any of the followed or the breakpoints.
  RowSet listened_;                 // The followed rows of the step in hand.
  std::vector<Heard> heard_;
  std::size_t first_heard_ = 0;  // Of the step in hand.
};

}  // namespace brainyard::debug
