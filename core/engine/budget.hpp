// What a tick's work costs, and how much of it a run of one chunk may do.
//
// Work is counted, never timed, so a tick ends alike on any machine and any number of threads. Its unit is
// one Lua step. Each agent has a little for free, which covers all waiting and most brains, and whatever is
// beyond that is charged both to the agent (the limit agent_work) and to its tree. share_budget.cpp shares
// the limit world_work between trees.
#pragma once

#include <cstdint>

#include "core/limits.hpp"
#include "core/value/value.hpp"

namespace brainyard {

// What each agent may do in each tick before anything is charged.
constexpr std::uint64_t kFreeWork = 1024;
constexpr std::uint64_t kFreeSteps =
    8;  // A tree without loops costs no more than its size, and is not counted.
constexpr std::uint32_t kFreeCommands = 8;

// About a millisecond. Each chunk may do this much before the world looks at what its tree is doing, and a
// tree that has done less is never cut short for its runaways.
constexpr std::uint64_t kLittleWork = 1 << 20;

// Prices, in rough proportion to time.
namespace price {
constexpr std::uint64_t kNode = 8;  // Each signal to a node, once the free steps are used.
constexpr std::uint64_t kScriptNode = 64;
constexpr std::uint64_t kCommand = 64;
constexpr std::uint64_t kCommandByte = 1;  // So that one command of the largest size fits the default budget.
constexpr std::uint64_t kBytesInACommand = 128;  // One that is no larger is not charged for its size.
constexpr std::uint64_t kMail = 400;             // An event, or a write to a group.
constexpr std::uint64_t kSearch = 64;
constexpr std::uint64_t kThing = 32;  // Each one that a search reaches, and each candidate of a Pick.
constexpr std::uint64_t kFault = 2000;

// Of storing a value, which may have been made by copying its items.
inline std::uint64_t of(const Value& value) {
  return value.as_string().size() + 4 * value.as_list().size() + 16 * value.as_map().size();
}
}  // namespace price

// Unless they are set, these two grow in step with agent_steps and script_steps, so that raising those works.
std::uint64_t agent_work_limit(const Limits& limits);
std::uint64_t world_work_limit(const Limits& limits);

// How far a tree has been cut short in this tick.
enum class Cut : std::uint8_t {
  kNo,
  kSteps,       // An agent is aborted at its next loop turn or Lua call. Exit handlers still run.
  kEverything,  // The exit handlers ran away too.
};

struct Spending {
  Spending& operator+=(const Spending& more) {
    work += more.work;
    runaways += more.runaways;
    return *this;
  }
  bool ran_away(std::uint64_t most_runaways) const {
    return runaways >= most_runaways && work >= kLittleWork;
  }
  bool any() const { return work != 0 || runaways != 0; }

  std::uint64_t work = 0;
  std::uint64_t runaways = 0;  // Agents that passed a limit on their steps, work or commands.
};

// A run pauses when it has spent either part of `most`.
struct Allowance {
  Spending most{kNoLimit, kNoLimit};
  Cut cut = Cut::kNo;
  bool cut_for_runaways = false;  // Or else for the limit world_work.
};

}  // namespace brainyard
