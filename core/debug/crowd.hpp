// What all of one tree's agents do. Agents move in queues, so it counts queues and not agents.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/debug/census.hpp"
#include "core/debug/host_time.hpp"
#include "core/debug/tree_plan.hpp"

namespace brainyard::debug {

struct PointTally {
  std::uint64_t arrived = 0;
  std::uint64_t succeeded = 0;
  std::uint64_t failed = 0;
  std::uint64_t nanoseconds = 0;
};

struct CrowdFault {
  std::string world;
  TickNumber tick = 0;
  TickError error;
};

// Of one world, or the sum of several that run one version.
struct CrowdReport {
  explicit CrowdReport(std::shared_ptr<const TreePlan> tree);  // Of no world.

  // For the report of one world, which does not know its own name.
  void name_world(const std::string& name);
  void add(const CrowdReport& other);

  std::shared_ptr<const TreePlan> plan;
  std::uint64_t worlds = 0;
  std::uint64_t ticks = 0;
  Census census;
  std::vector<PointTally> points;
  std::vector<bool> stood_at;  // By node: in any census so far.
  std::vector<CrowdFault> faults;
  // By node, once name_world() has been called: the world in which most agents run it, and how many do.
  std::vector<std::pair<std::uint64_t, std::string>> busiest;
};

struct NodeTally {
  std::array<std::uint64_t, 3> times{};  // By Happening.
  std::uint64_t nanoseconds = 0;
  bool reached = false;
};

std::vector<NodeTally> tally_nodes(const CrowdReport& report);

class Crowd {
 public:
  static constexpr std::size_t kMostFaults = 20;

  Crowd(const WorldState& world, std::string tree, std::size_t threads);

  // While a tick runs.
  bool counts(const Program& program) const { return plan_ && &plan_->program() == &program; }
  PointTally* tallies_of(std::size_t thread);
  // Reading the clock at every step would cost more than most steps, so one pass in this many is timed.
  std::uint32_t timing_period() const { return timing_period_; }

  void after_tick(const WorldState& world, const TickReport& report);
  // Nothing if the world's version lacks the tree.
  std::optional<CrowdReport> report(const WorldState& world, HostTime now);

 private:
  void start_afresh(const WorldState& world);
  void note_faults(const WorldState& world, const TickReport& report);

  const std::string tree_;
  std::string version_;
  std::shared_ptr<const TreePlan> plan_;
  std::vector<std::vector<PointTally>> tallies_;  // By thread, and then by point.
  std::uint32_t timing_period_ = 1;
  std::uint64_t ticks_ = 0;
  std::deque<CrowdFault> faults_;
  Census census_;
  std::optional<HostTime> census_time_;
  std::vector<bool> stood_at_;
};

}  // namespace brainyard::debug
