// The part of Releases that deals with files on disk: saving some, restoring all, and finding a version's.
#include <algorithm>
#include <filesystem>

#include "base/files/files.hpp"
#include "base/log/log.hpp"
#include "core/engine/library.hpp"
#include "core/load/file_names.hpp"
#include "server/versions/apply_changes.hpp"
#include "server/versions/releases.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

namespace fs = std::filesystem;

// Scenarios, and tables that the game file does not name, are no part of a version.
bool belongs_to(const ProjectFiles& files, const FileChange& change) {
  if (change.is_script) return true;
  return !has_extension(change.path, ".test.json") &&
         std::ranges::find(files.trees, change.path, &SourceFile::path) != files.trees.end();
}

// Throws unless the file may be replaced: it must not be read-only, or lie beyond a link.
fs::path place_to_restore(const ProjectFolders& folders, const FileChange& file) {
  const bool beside = !file.is_script && file.path.starts_with("../");
  const fs::path own = fs::absolute(file.is_script ? folders.scripts : folders.trees);
  const fs::path folder = fs::weakly_canonical(beside ? (own / "..").lexically_normal() : own);
  const fs::path relative = file.path.substr(beside ? 3 : 0);
  fs::path place = folder / relative;
  if (relative.is_absolute() || fs::weakly_canonical(place) != place)
    throw std::runtime_error(file.shown_path() + " is a link, or lies under one");
  if (fs::exists(place) &&
      (fs::status(place).permissions() & static_cast<fs::perms>(0222)) == fs::perms::none)
    throw std::runtime_error(file.shown_path() + " is read-only");
  return place;
}

}  // namespace

SaveResult Releases::save(const SaveRequest& request) {
  const std::lock_guard lock(turn_);
  const ProjectOnDisk before = read_files();
  const std::string files_before = version_hash(before.files, brains_.load);
  if (!request.with_files.empty() && request.with_files != files_before) throw FilesChanged();
  const ProjectOnDisk after = project_after(before, request.changes, brains_.load.limits);
  request.write(before, after);
  const bool changes_version = std::ranges::any_of(request.changes, [&](const FileChange& change) {
    return belongs_to(before.files, change) || belongs_to(after.files, change);
  });
  if (!changes_version && request.with_files.empty()) return {std::nullopt, left_out(after.files)};

  const bool was_held = files_before == state_.history.held;
  const ProjectOnDisk published =
      request.with_files.empty()
          ? ProjectOnDisk{version_after(*deployment_.newest()->library->files, request.changes, after.files)}
          : after;
  // Forced, since whoever saves these very files again after a rollback means it.
  ReleaseResult result = take_files(published, {deployment_.canary_worlds, true, "", request.cause});

  // The watcher must not publish what this left out of a version that was rolled back.
  const std::string files = version_hash(after.files, brains_.load);
  const bool still_held = was_held && files != deployment_.newest()->hash;
  if (still_held) hold(files);
  if (still_held || options_.mode == "manual") state_.files_version = files;
  publish();
  return {std::move(result), left_out(after.files)};
}

std::vector<std::string> Releases::left_out(const ProjectFiles& on_disk) const {
  const std::shared_ptr<const Library> newest = host_.deployment()->newest()->library;
  std::vector<std::string> paths;
  for (const FileChange& file : changed_files(*newest->files, on_disk)) paths.push_back(file.shown_path());
  return paths;
}

void Releases::hold(const std::string& files) {
  state_.history.held = files;
  state_.errors = {held_problem()};
  save_history();
}

ReleaseResult Releases::restore(std::string_view version, std::string_view expected_files,
                                const ChangeCause& cause) {
  const std::lock_guard lock(turn_);
  const NamedFiles wanted = files_of(version), on_disk = files_of("files");
  if (!on_disk.hash.starts_with(expected_files)) throw FilesChanged();
  const std::vector<FileChange> changes = changed_files(on_disk.files, wanted.files);
  try {
    for (const FileChange& file : changes) place_to_restore(brains_.folders, file);
    for (const FileChange& file : changes) {
      const fs::path place = place_to_restore(brains_.folders, file);
      if (file.after) {
        write_file_atomically(place, *file.after);
      } else {
        fs::remove(place);
      }
      log_info("{} is as it was in version {}", file.shown_path(), wanted.hash);
    }
  } catch (const std::runtime_error& error) {
    return refused_because(fmt::format("the files cannot be restored: {}", error.what()));
  }
  ReleaseResult result = take_files(read_files(), {deployment_.canary_worlds, true, "", cause});
  publish();
  return result;
}

NamedFiles Releases::files_of(std::string_view name) const {
  if (name == "files") {
    ProjectFiles files = read_files().files;
    return {version_hash(files, brains_.load), std::move(files)};
  }
  const VersionHistory history = status().history;
  std::set<std::string> fitting;
  if (name == "live") fitting.insert(history.versions.back().hash);
  if (!history.canary.empty() && history.canary.starts_with(name)) fitting.insert(history.canary);
  for (const PastVersion& past : history.versions) {
    if (past.hash.starts_with(name)) fitting.insert(past.hash);
  }
  if (fitting.size() != 1)
    throw UsageError(fmt::format("{} of the versions that are kept start with '{}'", fitting.size(), name));
  std::optional<ProjectFiles> files = loaded_.stored_files(*fitting.begin());
  if (!files)
    throw std::runtime_error(fmt::format("the stored version {} is missing or damaged", *fitting.begin()));
  return {*fitting.begin(), std::move(*files)};
}

// An older server hashed files with their CRLFs, and what it rolled back must stay out.
void Releases::rename_held_files() {
  if (state_.history.held.empty()) return;
  const ProjectOnDisk exact = read_project(brains_.folders, brains_.load.limits, LineEnds::kAsWritten);
  if (version_hash(exact.files, brains_.load) == state_.history.held)
    state_.history.held = state_.files_version;
}

}  // namespace brainyard
