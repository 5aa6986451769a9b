#include "core/debug/world_debugger.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace brainyard::debug {
namespace {

template <class Leases, class Make>
auto& renew_lease(Leases& leases, const typename Leases::key_type& key, HostTime now, std::size_t most,
                  std::string_view what, Make make) {
  auto found = leases.find(key);
  if (found == leases.end()) {
    if (leases.size() >= most) {
      throw DebuggerFull(
          fmt::format("this world has {} {} already; each lapses {} seconds after its last request", most,
                      what, WorldDebugger::kPatience.count()));
    }
    found = leases.emplace(key, typename Leases::mapped_type{make(), now}).first;
  }
  found->second.ends = now + WorldDebugger::kPatience;
  return *found->second.thing;
}

}  // namespace

Watch& WorldDebugger::watch(AgentId agent, HostTime now) {
  drop_lapsed(now);
  return renew_lease(watches_, agent, now, kMostWatches, "watches",
                     [&] { return std::make_unique<Watch>(world_, agent); });
}

Crowd& WorldDebugger::crowd(const std::string& tree, HostTime now) {
  drop_lapsed(now);
  return renew_lease(crowds_, tree, now, kMostCrowds, "crowd counts",
                     [&] { return std::make_unique<Crowd>(world_, tree, passes_.size()); });
}

Breakpoint& WorldDebugger::breakpoint(const BreakpointPlace& place, HostTime now) {
  if (!has_breakpoint(place)) {
    drop_lapsed(now);
    make_room_for_breakpoint();
  }
  return renew_lease(breakpoints_, place, now, kMostBreakpoints, "breakpoints",
                     [&] { return std::make_unique<Breakpoint>(world_, place, passes_.size()); });
}

// One that has had its hit gives way, so that a designer can set the same one again and again.
void WorldDebugger::make_room_for_breakpoint() {
  if (breakpoints_.size() < kMostBreakpoints) return;
  auto oldest = breakpoints_.end();
  for (auto one = breakpoints_.begin(); one != breakpoints_.end(); ++one) {
    if (one->second.thing->state() == Breakpoint::State::kWaiting) continue;
    if (oldest == breakpoints_.end() || one->second.ends < oldest->second.ends) oldest = one;
  }
  if (oldest != breakpoints_.end()) breakpoints_.erase(oldest);
}

void WorldDebugger::drop_lapsed(HostTime now) {
  const auto lapsed = [now](const auto& entry) { return entry.second.ends <= now; };
  std::erase_if(watches_, lapsed);
  std::erase_if(crowds_, lapsed);
  std::erase_if(breakpoints_, lapsed);
}

ChunkProbe* WorldDebugger::begin(ChunkRun& run) {
  std::unique_ptr<PassProbe>& pass = passes_[run.workspace.index];
  if (!pass) pass = std::make_unique<PassProbe>(clock_);
  pass->begin(run);
  const auto follow = [&](Watch& watch) {
    const Location at = world_.index.find(watch.agent());
    if (at.chunk == &run.chunk) pass->follow(at.row, watch.path());
  };
  for (const auto& [agent, lease] : watches_) follow(*lease.thing);
  for (const std::shared_ptr<Watch>& watch : served_) follow(*watch);
  for (const auto& [tree, lease] : crowds_) {
    if (lease.thing->counts(run.program)) pass->count_for(*lease.thing);
  }
  for (const auto& [place, lease] : breakpoints_) {
    if (lease.thing->waits_in(run.program, run.workspace.index)) pass->wait_for(*lease.thing);
  }
  return pass->has_work() ? pass.get() : nullptr;
}

void WorldDebugger::took(const Agent& at_transition) {
  const ChunkRun& run = at_transition.run();
  if (run.listener) passes_[run.workspace.index]->took(at_transition);
}

bool WorldDebugger::after_tick(const TickInput& input, const TickReport& report, HostTime now) {
  drop_lapsed(now);
  std::erase_if(served_, [](const std::shared_ptr<Watch>& watch) { return watch.use_count() == 1; });
  for (const std::shared_ptr<Watch>& watch : served_) watch->record(world_, input, report);
  for (const auto& [agent, lease] : watches_) lease.thing->record(world_, input, report);
  for (const auto& [tree, lease] : crowds_) lease.thing->after_tick(world_, report);
  for (const auto& [place, lease] : breakpoints_) {
    if (!lease.thing->settle(world_, input, report)) continue;
    const std::shared_ptr<const Frame>& hit = lease.thing->hit();
    // Half are left for the agents that people ask for.
    if (watches_.size() < kMostWatches / 2) watch(hit->agent.id, now).begin_with(hit);
  }
  return !watches_.empty() || !crowds_.empty() || !breakpoints_.empty() || !served_.empty();
}

}  // namespace brainyard::debug
