// Judges `expect_counts`: how often a command is sent, how far apart, and the means over many seeds.
#pragma once

#include "server/scenario/judge.hpp"

namespace brainyard::scenario {

// One expectation, with what it has seen under each seed so far.
class CountJudge {
 public:
  explicit CountJudge(const ExpectedCount& expected) : expected_(expected) {}

  // Once for each seed.
  std::optional<Failure> judge(const StepRecord& record);
  // After the last seed.
  std::optional<Failure> judge_means() const;

 private:
  struct Mean {
    void add(double sample) {
      sum += sample;
      ++samples;
    }

    double sum = 0;
    std::uint64_t samples = 0;
  };

  std::optional<Failure> judge_times(AgentId agent, const std::vector<Micros>& times,
                                     const StepRecord& record);
  std::optional<Failure> judge_mean(std::string_view what, const Mean& mean,
                                    const std::optional<Range>& range) const;
  Failure failure(const std::string& what, std::optional<AgentId> agent = {}) const;

  const ExpectedCount& expected_;
  Mean count_;
  Mean gap_;
  std::map<std::string, Mean> args_;
};

}  // namespace brainyard::scenario
