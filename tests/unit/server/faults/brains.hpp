// The versions that simulated servers run, and the replies that a world gives when nothing disturbs it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/engine/world.hpp"

namespace brainyard::faults {

class Brains {
 public:
  static constexpr std::uint64_t kSeeds = 3;

  // The versions differ in the name of a command. So a reply shows which one ran, while the state that it
  // leaves depends only on the seed and the tick.
  Brains();

  const std::vector<std::shared_ptr<const Library>>& libraries() const { return libraries_; }
  // The time and the changes of a tick, as fields of a JSON object.
  static std::string changes(TickNumber tick);
  // The whole line, for a world named "w", with no `durable`.
  const std::string& reply(std::string_view version, std::uint64_t seed, TickNumber tick);

 private:
  struct Run {
    std::string version;
    std::uint64_t seed = 0;
    World world;
    std::vector<std::string> replies;
  };

  std::vector<std::shared_ptr<const Library>> libraries_;
  std::vector<Run> runs_;
  Workspace workspace_{0};
};

}  // namespace brainyard::faults
