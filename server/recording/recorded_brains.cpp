#include "server/recording/recorded_brains.hpp"

#include <fmt/core.h>

#include "core/library/load_library.hpp"
#include "core/maths/maths.hpp"
#include "server/recording/engine_settings.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kKeptLibraries = 8;

std::string first_load_error(const Diagnostics& diagnostics) {
  std::string first;
  std::size_t errors = 0;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity == Severity::kError && errors++ == 0) first = to_string(diagnostic);
  }
  return errors > 1 ? fmt::format("{} (and {} more)", first, errors - 1) : first;
}

}  // namespace

RecordedBrains::RecordedBrains(Substitutes substitutes, std::size_t threads)
    : substitutes_(std::move(substitutes)), team_(threads) {}

void RecordedBrains::tick(World& world, const TickInput& input, TickOutput& output) {
  // That choice holds only on this thread.
  maths::UseCLibrary::is_on() ? world.tick(input, output, workspace_) : team_.tick(world, input, output);
}

std::shared_ptr<const Library> RecordedBrains::load(const ProjectFiles& files, const EngineSettings& settings,
                                                    bool substituted) {
  if (!substituted) return load_as_given(files, settings, "the recorded files");
  ProjectFiles mixed = substitutes_.trees.value_or(files);
  const ProjectFiles& with_scripts = substitutes_.scripts ? *substitutes_.scripts : files;
  mixed.scripts = with_scripts.scripts;
  mixed.scripts_folder = with_scripts.scripts_folder;
  EngineSettings changed = substitutes_.settings;
  changed.insert(settings.begin(), settings.end());
  return load_as_given(mixed, changed, "the files to compare");
}

std::shared_ptr<const Library> RecordedBrains::load_as_given(const ProjectFiles& files,
                                                             const EngineSettings& settings,
                                                             std::string_view description) {
  LoadOptions options = load_options(settings);
  options.workers = team_.size();
  Key key{version_hash(files, options), settings};
  if (const auto known = loaded_.find(key); known != loaded_.end()) return known->second;
  const LoadResult result = load_library(files, options);
  if (!result.library)
    throw RecordingError(
        fmt::format("{} do not load: {}", description, first_load_error(result.diagnostics)));
  if (loaded_.size() >= kKeptLibraries)
    std::erase_if(loaded_, [](const auto& entry) { return entry.second.use_count() == 1; });
  return loaded_[std::move(key)] = result.library;
}

}  // namespace brainyard
