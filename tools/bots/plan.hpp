// What a swarm of bots is to do, as a scenario file gives it.
#pragma once

#include "core/load/diagnostic.hpp"
#include "core/value/value.hpp"
#include "tools/reports/results.hpp"

namespace brainyard::swarm {

constexpr std::uint64_t kMostBots = 1000000;
constexpr double kSlowestBotHz = 0.1, kFastestBotHz = 1000;
constexpr double kLongestBotTimeout = 3600;

// The number of bots moves evenly from that of the stage before to `bots`.
struct Stage {
  double seconds = 0;
  std::uint64_t bots = 0;
};

struct Role {
  std::string tree;
  double weight = 1;
  Value vars;  // A map, or null.
  std::optional<Position> position;
};

struct Plan {
  double seconds() const;
  std::uint64_t peak_bots() const;
  std::uint64_t bots_at(double seconds) const;
  // An index into `mix` for each bot. However many have joined, the shares are as near as can be.
  std::vector<std::uint32_t> cast() const;
  // These keep the stages' shape.
  void scale_to_bots(std::uint64_t peak);
  void scale_to_seconds(double total);
  // Takes NAME=VALUE, where the value is JSON or else text. Throws UsageError.
  void set_variable(std::string_view setting);

  std::string name;
  std::string adapter;  // The three paths start from the working folder, and may be empty.
  std::string trees;
  std::string scripts;
  double hz = 10;
  double timeout = 10;
  std::optional<double> reconnect;  // Seconds after which a bot that lost its connection comes back.
  std::uint64_t seed = 0;
  std::vector<Stage> stages;
  std::vector<Role> mix;
  std::vector<Threshold> thresholds;
  Value vars;            // Those of every bot: a map, or null. Each role's include them.
  std::string accounts;  // A CSV file, from the working folder. It may be empty.
};

// Throws the first problem, with its line and field.
Plan read_plan(const std::string& file);

}  // namespace brainyard::swarm
