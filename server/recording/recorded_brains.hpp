// Loads the versions that recordings carry, as they are or with some of their parts replaced.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "base/threads/thread_team.hpp"
#include "core/load/project.hpp"
#include "server/recording/recording.hpp"

namespace brainyard {

// What to run in place of what was recorded. The rest stays as it was.
struct Substitutes {
  std::optional<ProjectFiles> trees;    // Only its trees count.
  std::optional<ProjectFiles> scripts;  // Only its scripts count.
  EngineSettings settings;

  bool any() const { return trees || scripts || !settings.empty(); }
};

class RecordedBrains {
 public:
  explicit RecordedBrains(Substitutes substitutes = {}, std::size_t threads = 1);

  // Throws RecordingError, with the problems, if it does not load.
  std::shared_ptr<const Library> load(const ProjectFiles& files, const EngineSettings& settings,
                                      bool substituted);
  void tick(World& world, const TickInput& input, TickOutput& output);

  std::size_t threads() const { return team_.size(); }
  const Substitutes& substitutes() const { return substitutes_; }

 private:
  using Key = std::pair<std::string, EngineSettings>;

  std::shared_ptr<const Library> load_as_given(const ProjectFiles& files, const EngineSettings& settings,
                                               std::string_view description);

  const Substitutes substitutes_;
  ThreadTeam team_;
  Workspace workspace_;  // For ticks that must stay on the calling thread.
  std::map<Key, std::shared_ptr<const Library>> loaded_;
};

}  // namespace brainyard
