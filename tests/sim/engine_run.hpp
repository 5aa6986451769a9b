// The engine as the checks drive it, and how they tell of a difference.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/engine/world.hpp"

namespace brainyard::sim {

class EngineRun : Team {
 public:
  EngineRun(std::shared_ptr<const Library> library, std::uint64_t seed, std::size_t threads = 1);

  // Returns the number of jobs that were shared. They are taken last first, which no result may depend on.
  std::size_t tick(const TickInput& input);
  // All that the tick's reply would hold, in its order.
  std::string reply() const;
  // By agent, so that the order between agents does not show.
  std::string outcomes_and_variables() const;

  World world;
  TickOutput output;

 private:
  void share(std::size_t count, const Job& job) override;

  std::vector<Workspace> workers_;
  std::size_t jobs_ = 0;
};

// The ticks so far, each with its outcome.
class Story {
 public:
  void add(const Value& changes, const TickOutput& output);
  std::string ending_in(const std::string& difference) const;

 private:
  std::vector<std::pair<Value, std::string>> ticks_;
};

std::string lines_of(const std::map<AgentId, std::string>& outcomes);

// The first line at which two texts differ, from each.
std::string first_difference(const char* name, const std::string& text, const char* other_name,
                             const std::string& other);

}  // namespace brainyard::sim
