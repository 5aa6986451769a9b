#include "core/debug/crowd.hpp"

#include <algorithm>

#include "core/debug/flow.hpp"

namespace brainyard::debug {
namespace {

constexpr std::size_t kShortestTimingPeriod = 4;
constexpr std::size_t kLongestTimingPeriod = 64;
// A census reads every agent, so that of a large crowd serves all who ask for a while.
constexpr std::uint64_t kSmallCrowd = 4096;
constexpr HostTime::duration kCensusLife = std::chrono::seconds(1);

void add_up(std::vector<PointTally>& sums, const std::vector<PointTally>& more) {
  for (std::size_t at = 0; at < more.size(); ++at) {
    sums[at].arrived += more[at].arrived;
    sums[at].succeeded += more[at].succeeded;
    sums[at].failed += more[at].failed;
    sums[at].nanoseconds += more[at].nanoseconds;
  }
}

}  // namespace

CrowdReport::CrowdReport(std::shared_ptr<const TreePlan> tree)
    : plan(std::move(tree)),
      census(plan->size()),
      points(plan->program().points.size()),
      stood_at(plan->size()) {}

void CrowdReport::name_world(const std::string& name) {
  for (CrowdFault& fault : faults) fault.world = name;
  for (const std::uint64_t agents : census.running) busiest.emplace_back(agents, agents > 0 ? name : "");
}

void CrowdReport::add(const CrowdReport& other) {
  for (std::size_t node = 0; node < std::min(busiest.size(), other.busiest.size()); ++node)
    busiest[node] = std::max(busiest[node], other.busiest[node]);
  worlds += other.worlds;
  ticks += other.ticks;
  census.add(other.census);
  add_up(points, other.points);
  for (std::size_t node = 0; node < stood_at.size(); ++node)
    stood_at[node] = stood_at[node] || other.stood_at[node];
  for (const CrowdFault& fault : other.faults) {
    if (faults.size() < Crowd::kMostFaults) faults.push_back(fault);
  }
}

std::vector<NodeTally> tally_nodes(const CrowdReport& report) {
  const TreePlan& plan = *report.plan;
  const Program& program = plan.program();
  std::vector<NodeTally> nodes(plan.size());
  const auto count = [&nodes](const Node* start, Happening first, std::uint64_t times) {
    if (!start || times == 0) return;
    follow_jumps(*start, first, [&](const Node& node, Happening what) {
      nodes[node.index].times[static_cast<std::size_t>(what)] += times;
      nodes[node.index].reached = true;
    });
  };
  for (PointIndex index = 0; index < report.points.size(); ++index) {
    const PointTally& tally = report.points[index];
    const Point& point = program.points[index];
    count(plan.entrance(index), Happening::kEntered, tally.arrived);
    count(stepping_node(program, point), Happening::kSucceeded, tally.succeeded);
    count(stepping_node(program, point), Happening::kFailed, tally.failed);
    if (!point.node || point.node->index >= plan.size()) continue;
    nodes[point.node->index].nanoseconds += tally.nanoseconds;
    if (stepping_node(program, point)) nodes[point.node->index].reached |= tally.arrived > 0;
  }
  for (NodeIndex index = plan.size(); index-- > 0;) {
    nodes[index].reached |= report.stood_at[index];
    if (const Node* parent = program.nodes[index].parent)
      nodes[parent->index].reached |= nodes[index].reached;
  }
  // A transition is never entered: its machine reads it.
  for (const Node& node : plan.nodes()) {
    if (plan.is(node, Role::kTransition)) nodes[node.index].reached = nodes[node.parent->index].reached;
  }
  return nodes;
}

Crowd::Crowd(const WorldState& world, std::string tree, std::size_t threads)
    : tree_(std::move(tree)), tallies_(threads) {
  start_afresh(world);
}

void Crowd::start_afresh(const WorldState& world) {
  version_ = world.library->version;
  const Program* program = world.library->find(tree_);
  plan_ = program ? std::make_shared<TreePlan>(world.library, *program) : nullptr;
  for (std::vector<PointTally>& own : tallies_) own.clear();
  ticks_ = 0;
  faults_.clear();
  census_time_.reset();
  stood_at_.assign(plan_ ? plan_->size() : 0, false);
}

PointTally* Crowd::tallies_of(std::size_t thread) {
  std::vector<PointTally>& own = tallies_[thread];
  if (own.empty()) own.resize(plan_->program().points.size());
  return own.data();
}

void Crowd::after_tick(const WorldState& world, const TickReport& report) {
  const bool same_version =
      plan_ ? &plan_->library() == world.library.get() : version_ == world.library->version;
  if (same_version) {
    ++ticks_;
  } else {
    start_afresh(world);
  }
  const auto tree_agents = world.trees.find(tree_);
  if (tree_agents == world.trees.end()) return;
  timing_period_ = static_cast<std::uint32_t>(
      std::clamp(tree_agents->second.chunks.size(), kShortestTimingPeriod, kLongestTimingPeriod));
  if (report.faults > 0) note_faults(world, report);
}

void Crowd::note_faults(const WorldState& world, const TickReport& report) {
  std::size_t noted = 0;
  for (const TickError& error : report.errors) {
    if (!error.agent || (error.code != ErrorCode::kScriptError && error.code != ErrorCode::kBudgetExceeded))
      continue;
    const Location at = world.index.find(*error.agent);
    if (!at || !counts(at.chunk->program())) continue;
    faults_.push_back({"", world.tick, error});
    if (faults_.size() > kMostFaults) faults_.pop_front();
    if (++noted == kMostFaults) return;
  }
}

std::optional<CrowdReport> Crowd::report(const WorldState& world, HostTime now) {
  if (!plan_) return std::nullopt;
  if (!census_time_ || census_.agents <= kSmallCrowd || now - *census_time_ >= kCensusLife) {
    census_ = take_census(world, plan_->program());
    census_time_ = now;
    for (NodeIndex node = 0; node < plan_->size(); ++node) {
      if (census_.running[node] > 0) stood_at_[node] = true;
    }
  }
  CrowdReport report(plan_);
  report.worlds = 1;
  report.ticks = ticks_;
  report.census = census_;
  report.stood_at = stood_at_;
  report.faults.assign(faults_.begin(), faults_.end());
  for (const std::vector<PointTally>& own : tallies_) add_up(report.points, own);
  return report;
}

}  // namespace brainyard::debug
