// What the parts of one simulated history share: its dice, its clock, and what has gone wrong on purpose.
// Everything runs on one thread, so a seed decides all that happens.
#pragma once

#include <fmt/core.h>

#include <chrono>
#include <map>
#include <string>

#include "tests/sim/dice.hpp"

namespace brainyard::faults {

using Time = std::chrono::nanoseconds;
using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kLease = 2s;

// How often each thing happened, so that a test can tell that its histories reach what they are for.
using Tally = std::map<std::string_view, std::uint64_t>;

// While one exists, its time is what std::chrono::steady_clock says on this thread.
struct History {
  History(std::uint64_t seed, Tally& counts, bool traced);
  ~History();

  // `event` must be a literal.
  void note(std::string_view who, std::string_view event, std::string_view detail = "");
  // Only the first broken promise is kept, and it ends the history.
  void require(bool holds, std::string_view promise, std::string_view detail = "");
  bool trouble(std::size_t percent) { return !calm && dice.percent(percent); }

  sim::Dice dice;
  Tally& tally;
  const bool tracing;
  std::string trace;
  std::string broken;
  Time now = 1000s;
  bool calm = false;          // No more faults are made.
  bool call_failed = false;   // Some call to the store has failed.
  bool data_lost = false;     // The store has lost more than it may.
  std::size_t flakiness = 0;  // The percentage of calls to the store that fail.
};

}  // namespace brainyard::faults
