// What a world's ticks have cost lately, which decides where the next one runs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/threads/clock.hpp"
#include "core/engine/tick_input.hpp"

namespace brainyard {

class World;
struct Library;

enum class WorldWeight : std::uint8_t {
  kLight,   // Inline, on the network thread that read the request.
  kMedium,  // Queued as a brief task, which a worker may run between two jobs of a heavy tick.
  kHeavy,   // Queued as a long task. So is any tick whose cost is unknown.
};

class TickCost {
 public:
  // A tick with these changes took `cost`, and left so many agents.
  void add(Duration cost, const TickInput& changes, std::uint64_t agents);
  // Whether earlier ticks say what the world will cost under another version: all its trees are as they were,
  // and call no script.
  bool holds_under(const Library& next, const World& world) const;
  // For a version under which they do not.
  void forget();

  // False if the tick brings a tree that has not been measured, or much growth. `agents` counts its spawns.
  bool is_known(const TickInput& changes, std::uint64_t agents) const;
  WorldWeight weight(std::uint64_t agents) const;
  bool worth_sharing(const TickInput& changes, std::uint64_t agents) const;
  Duration average() const { return average_; }

 private:
  bool has_measured(const std::string& tree) const;

  Duration average_{};
  bool measured_ = false;
  std::uint64_t agents_ = 0;
  std::vector<std::string> trees_;  // Sorted. Those that measured ticks have given to agents.
};

}  // namespace brainyard
