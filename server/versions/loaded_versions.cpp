#include "server/versions/loaded_versions.hpp"

#include <fmt/core.h>

#include "base/loading/load_project.hpp"
#include "base/threads/clock.hpp"
#include "server/storage/store.hpp"

namespace brainyard {

std::shared_ptr<Version> LoadedVersions::load(const ProjectOnDisk& project, Diagnostics& problems) {
  const Instant began = SteadyClock::now();
  LoadResult result = load_project(project, options_);
  problems.insert(problems.end(), result.diagnostics.begin(), result.diagnostics.end());
  if (!result.library) return nullptr;
  load_seconds_ = seconds_in(SteadyClock::now() - began);
  return keep(std::move(result.library));
}

std::shared_ptr<Version> LoadedVersions::load_stored(const std::string& hash, Diagnostics& problems) {
  std::optional<ProjectFiles> files;
  std::string trouble = "is missing or damaged";
  try {
    files = stored_files(hash);
  } catch (const StoreAway& error) {
    trouble = fmt::format("cannot be read: {}", error.what());
  }
  if (!files) {
    problems.push_back({.message = fmt::format("the stored version {} {}", hash, trouble)});
    return nullptr;
  }
  std::shared_ptr<Version> version = load({*files}, problems);
  if (version && version->hash != hash) store_.put(version->hash, *files);
  return version;
}

std::shared_ptr<Version> LoadedVersions::recall(const std::string& hash) {
  const std::lock_guard lock(recall_mutex_);
  for (const std::shared_ptr<Version>& version : all()) {
    if (version->hash == hash) return version;
  }
  const std::optional<ProjectFiles> files = stored_files(hash);
  if (!files || version_hash(*files, options_) != hash) return nullptr;
  LoadResult result = load_project(ProjectOnDisk{*files}, options_);
  return result.library ? keep(std::move(result.library)) : nullptr;
}

std::optional<ProjectFiles> LoadedVersions::stored_files(const std::string& hash) const {
  std::optional<ProjectFiles> files = store_.get(hash);
  if (!files) return std::nullopt;
  files->trees_folder = hash + "/trees";
  files->scripts_folder = hash + "/scripts";
  return files;
}

std::vector<std::shared_ptr<Version>> LoadedVersions::all() const {
  const std::lock_guard lock(mutex_);
  return versions_;
}

bool LoadedVersions::free_unused() {
  const std::lock_guard lock(mutex_);
  return 0 < std::erase_if(versions_, [](const auto& version) {
           return version.use_count() == 1 && version->library.use_count() == 1;
         });
}

std::shared_ptr<Version> LoadedVersions::keep(std::shared_ptr<const Library> library) {
  const std::lock_guard lock(mutex_);
  return versions_.emplace_back(std::make_shared<Version>(std::move(library)));
}

}  // namespace brainyard
