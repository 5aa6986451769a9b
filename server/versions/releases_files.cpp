// The part of Releases that deals with files on disk: saving one, restoring all, and finding a version's.
#include <algorithm>
#include <filesystem>

#include "base/files/files.hpp"
#include "base/log/log.hpp"
#include "core/engine/library.hpp"
#include "server/versions/file_changes.hpp"
#include "server/versions/releases.hpp"

namespace brainyard {
namespace {

namespace fs = std::filesystem;

ReleaseResult refused_because(std::string message) {
  return {ReleaseOutcome::kRefused, {{.message = std::move(message)}}};
}

void put_file(std::vector<SourceFile>& files, const SourceFile& file) {
  std::erase_if(files, [&file](const SourceFile& one) { return one.path == file.path; });
  const auto place = std::ranges::upper_bound(files, file.path, {}, &SourceFile::path);
  files.insert(place, {file.path, with_plain_line_ends(file.bytes)});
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

ReleaseResult Releases::save(const SaveRequest& request) {
  const std::lock_guard lock(turn_);
  const ProjectOnDisk before = read_files();
  const std::string files_before = version_hash(before.files, brains_.load);
  if (!request.with_files.empty() && request.with_files != files_before) throw FilesChanged();
  const bool was_held = files_before == state_.history.held;
  request.write();

  ProjectOnDisk project = read_files();
  const std::string files = version_hash(project.files, brains_.load);
  const ProjectFiles& base =
      request.with_files.empty() ? *deployment_.newest()->library->files : before.files;
  project.files.trees = base.trees;
  project.files.scripts = base.scripts;
  project.diagnostics = request.with_files.empty() ? Diagnostics() : before.diagnostics;
  put_file(project.files.trees, request.file);
  // Forced, since whoever saves these very files again after a rollback means it.
  ReleaseResult result = take_files(project, {deployment_.canary_worlds, true, "", request.cause});

  // The watcher must not publish what this left out of a version that was rolled back.
  const bool still_held = was_held && files != deployment_.newest()->hash;
  if (still_held) hold(files);
  if (still_held || options_.mode == "manual") state_.files_version = files;
  publish();
  return result;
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
  std::optional<ProjectFiles> files = stored_files(*fitting.begin());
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
