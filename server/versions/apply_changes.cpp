#include "server/versions/apply_changes.hpp"

#include <algorithm>
#include <set>

#include "base/files/files.hpp"
#include "core/game/read_game_file.hpp"
#include "core/game/read_tables.hpp"

namespace brainyard {
namespace {

void put_file(std::vector<SourceFile>& files, SourceFile file) {
  const auto place = std::ranges::upper_bound(files, file.path, {}, &SourceFile::path);
  file.bytes = with_plain_line_ends(std::move(file.bytes));
  files.insert(place, std::move(file));
}

void make_changes(ProjectFiles& project, std::span<const FileChange> changes) {
  for (const FileChange& change : changes) {
    std::vector<SourceFile>& files = change.is_script ? project.scripts : project.trees;
    std::erase_if(files, [&change](const SourceFile& one) { return one.path == change.path; });
    if (change.after) put_file(files, {change.path, *change.after});
  }
}

std::vector<std::string> table_paths(const ProjectFiles& project) {
  std::vector<std::string> paths;
  for (const SourceFile& file : project.trees) {
    if (!is_tree_file(file.path)) paths.push_back(file.path);
  }
  return paths;
}

// Drops the tables that the game file does not name. Gives those of `spare` that it names and `project`
// lacks.
std::set<std::string> settle_tables(ProjectFiles& project, const std::vector<std::string>& spare) {
  const std::vector<std::string> present = table_paths(project);
  Diagnostics ignored;
  const GameFile game = read_game_file(project, ignored).value_or(GameFile());
  std::set<std::string> kept, lacking;
  for (const GameTable& table : game.tables) {
    if (const std::string* path = find_table_path(table.path, present)) {
      kept.insert(*path);
    } else if (const std::string* other = find_table_path(table.path, spare)) {
      lacking.insert(*other);
    }
  }
  std::erase_if(project.trees, [&kept](const SourceFile& file) {
    return !is_tree_file(file.path) && !kept.contains(file.path);
  });
  return lacking;
}

}  // namespace

ProjectOnDisk project_after(const ProjectOnDisk& before, std::span<const FileChange> changes,
                            const Limits& limits) {
  ProjectOnDisk after = before;
  make_changes(after.files, changes);
  for (const FileChange& change : changes) {
    if (!change.is_script && !change.after) std::erase(after.other_files, change.path);
  }
  for (const std::string& path : settle_tables(after.files, after.other_files)) {
    const std::string place = shown_path(after.files.trees_folder, path);
    FileContent content = read_file(place, limits.file_bytes);
    if (content.error.empty()) {
      put_file(after.files.trees, {path, std::move(content.bytes)});
    } else {
      after.diagnostics.push_back({.position = {place}, .message = "the file " + content.error});
    }
  }
  return after;
}

ProjectFiles version_after(const ProjectFiles& version, std::span<const FileChange> changes,
                           const ProjectFiles& on_disk) {
  ProjectFiles files{version.trees, version.scripts, on_disk.trees_folder, on_disk.scripts_folder,
                     on_disk.trees_folder_name};
  make_changes(files, changes);
  for (const std::string& path : settle_tables(files, table_paths(on_disk)))
    put_file(files.trees, *std::ranges::find(on_disk.trees, path, &SourceFile::path));
  return files;
}

}  // namespace brainyard
