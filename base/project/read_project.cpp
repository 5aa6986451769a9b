#include "base/project/read_project.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cerrno>
#include <filesystem>
#include <functional>
#include <utility>

#include "base/files/files.hpp"
#include "core/game/read_game_file.hpp"
#include "core/game/read_tables.hpp"
#include "core/load/file_names.hpp"

namespace brainyard {
namespace {

namespace fs = std::filesystem;

// The trees folder or the scripts folder: which of its files are wanted, and where they are listed.
struct RootFiles {
  bool (*wanted)(std::string_view name);
  std::vector<std::string>& found;
  std::vector<std::string>* others = nullptr;
};

bool is_editor_file(std::string_view name) {
  return has_extension(name, ".b3-setting") || has_extension(name, ".b3-workspace") ||
         name == "node-config.json";
}

std::string without_last_slashes(std::string path) {
  while (path.size() > 1 && path.back() == '/') path.pop_back();
  return path;
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? path : real.string();
}

std::string parent_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

// The path as the user wrote it where that ends in a name, so that "beside" a link means beside the link.
std::string named_path(const std::string& folder) {
  const std::string name = folder.substr(folder.rfind('/') + 1);
  return name == "." || name == ".." ? real_path(folder) : folder;
}

std::string path_on_disk(const std::string& folder, const std::string& path) {
  return path.starts_with("../") ? parent_of(named_path(folder)) + path.substr(2) : folder + "/" + path;
}

// Sorted, without dot names.
std::vector<std::string> names_in(const std::string& folder, std::error_code& error) {
  std::vector<std::string> names;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
       entry.increment(error)) {
    if (std::string name = entry->path().filename(); !name.starts_with('.')) names.push_back(std::move(name));
  }
  std::sort(names.begin(), names.end());
  return names;
}

// It calls stat(), since std::filesystem gives neither inodes nor the time of a change.
class ProjectLister {
 public:
  explicit ProjectLister(const ProjectFolders& folders) : entries_left_(folders.most_entries) {
    const std::string trees = without_last_slashes(folders.trees);
    list_root(trees, "--trees", true, {is_tree_file, listing.trees, &listing.other_files});
    list_tables(trees);
    list_beside(trees);
    list_root(without_last_slashes(folders.scripts), "--scripts", folders.scripts_required,
              {is_script_file, listing.scripts});
    for (auto* paths : {&listing.trees, &listing.scripts, &listing.folders}) {
      std::sort(paths->begin(), paths->end());
      paths->erase(std::unique(paths->begin(), paths->end()), paths->end());
    }
  }

  ProjectListing listing;

 private:
  void list_root(const std::string& root, std::string_view flag, bool required, const RootFiles& files) {
    listing.folders.push_back(parent_of(named_path(root)));
    struct stat status {};
    if (::stat(root.c_str(), &status) != 0) {
      if (!required && errno == ENOENT) return;
      report(Severity::kError, root, fmt::format("cannot open the {} folder: {}", flag, last_system_error()));
    } else if (!S_ISDIR(status.st_mode)) {
      report(Severity::kError, root, fmt::format("{} takes a folder, and this is a file", flag));
    } else {
      list_folder(root, "", status, files);
    }
  }

  // Only the files that the game file names belong to the version. Loading reports whatever is wrong here.
  void list_tables(const std::string& trees) {
    ProjectFiles candidates;
    for (const std::string& path : listing.trees) {
      if (has_game_file_name(path))
        candidates.trees.push_back({path, read_file(path_on_disk(trees, path), kMostGameFileBytes).bytes});
    }
    Diagnostics ignored;
    const GameFile game = read_game_file(candidates, ignored).value_or(GameFile());
    for (const GameTable& table : game.tables) {
      const std::string* path = find_table_path(table.path, listing.other_files);
      struct stat status {};
      if (path && ::stat(path_on_disk(trees, *path).c_str(), &status) == 0)
        add_file(path_on_disk(trees, *path), *path, status, listing.trees);
    }
  }

  void list_beside(const std::string& trees) {
    const std::string parent = parent_of(named_path(trees));
    std::error_code ignored;
    for (const std::string& name : names_in(parent, ignored)) {
      const std::string path = fmt::format("{}/{}", parent, name);
      struct stat status {};
      if (!is_editor_file(name) || ::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
      add_file(path, "../" + name, status, listing.trees);
    }
  }

  void list_folder(const std::string& folder, const std::string& prefix, const struct stat& own,
                   const RootFiles& files) {
    const std::pair identity(own.st_dev, own.st_ino);
    if (std::find(ancestors_.begin(), ancestors_.end(), identity) != ancestors_.end()) return;
    std::error_code error;
    const std::vector<std::string> names = names_in(folder, error);
    if (error) {
      // A volume's root has this folder, which only root may read.
      if (prefix == "lost+found/") return;
      return report(Severity::kError, folder, "cannot be read: " + error.message());
    }
    listing.folders.push_back(folder);
    ancestors_.push_back(identity);
    for (const std::string& name : names) {
      if (!count_entry(folder)) break;
      const std::string path = fmt::format("{}/{}", folder, name);
      struct stat status {};
      if (::stat(path.c_str(), &status) != 0) {
        if (files.wanted(name)) report(Severity::kError, path, "cannot be read: " + last_system_error());
      } else if (S_ISDIR(status.st_mode)) {
        list_folder(path, prefix + name + "/", status, files);
      } else if (files.wanted(name) && S_ISREG(status.st_mode)) {
        add_file(path, prefix + name, status, files.found);
      } else if (files.wanted(name)) {
        report(Severity::kWarning, path, "skipped, as it is not an ordinary file");
      } else if (S_ISREG(status.st_mode) && files.others) {
        files.others->push_back(prefix + name);
      }
    }
    ancestors_.pop_back();
  }

  bool count_entry(const std::string& folder) {
    if (entries_left_ > 0) {
      --entries_left_;
      return true;
    }
    if (!std::exchange(too_many_, true)) {
      report(Severity::kError, folder, "the project has more files and folders than --max-files allows");
    }
    return false;
  }

  void add_file(const std::string& path, std::string relative, const struct stat& status,
                std::vector<std::string>& found) {
    found.push_back(std::move(relative));
    if (status.st_size > 0) ++listing.files_with_content;
    mix(fmt::format("{} {} {} {}.{} {}.{}", path, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                    status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
    if (std::error_code ignored; fs::is_symlink(path, ignored))
      listing.folders.push_back(parent_of(real_path(path)));
  }

  void report(Severity severity, const std::string& path, const std::string& message) {
    mix(path + message);
    listing.diagnostics.push_back({severity, {path}, "", "", message});
  }

  void mix(const std::string& fact) {
    listing.fingerprint = listing.fingerprint * 0x100000001B3 + std::hash<std::string>()(fact);
  }

  std::vector<std::pair<dev_t, ino_t>> ancestors_;
  std::uint64_t entries_left_;
  bool too_many_ = false;
};

std::vector<SourceFile> read_listed(const std::string& folder, const std::vector<std::string>& paths,
                                    const Limits& limits, Diagnostics& diagnostics) {
  std::vector<SourceFile> files;
  for (const std::string& path : paths) {
    const std::string place = path_on_disk(folder, path);
    FileContent content = read_file(place, limits.file_bytes);
    if (content.error.empty()) {
      files.push_back({path, std::move(content.bytes)});
    } else {
      const char* limit = content.error.starts_with("is larger") ? " (--max-file-bytes)" : "";
      diagnostics.push_back({Severity::kError, {place}, "", "", "the file " + content.error + limit});
    }
  }
  return files;
}

}  // namespace

bool is_tree_file(std::string_view name) {
  return has_extension(name, ".json") || has_extension(name, ".b3") || is_editor_file(name);
}
bool is_script_file(std::string_view name) { return has_extension(name, ".lua"); }

ProjectListing list_project(const ProjectFolders& folders) { return ProjectLister(folders).listing; }

std::string with_plain_line_ends(std::string bytes) {
  if (bytes.find('\0') == std::string::npos) boost::replace_all(bytes, "\r\n", "\n");
  return bytes;
}

ProjectOnDisk read_project(const ProjectFolders& folders, const Limits& limits, LineEnds ends) {
  ProjectListing listing = list_project(folders);
  ProjectOnDisk project{{}, std::move(listing.diagnostics), std::move(listing.other_files)};
  ProjectFiles& files = project.files;
  files.trees_folder = without_last_slashes(folders.trees);
  files.scripts_folder = without_last_slashes(folders.scripts);
  const std::string named = named_path(files.trees_folder);
  files.trees_folder_name = named.substr(named.rfind('/') + 1);
  files.trees = read_listed(files.trees_folder, listing.trees, limits, project.diagnostics);
  files.scripts = read_listed(files.scripts_folder, listing.scripts, limits, project.diagnostics);
  if (ends == LineEnds::kAsWritten) return project;
  for (auto* list : {&files.trees, &files.scripts}) {
    for (SourceFile& file : *list) file.bytes = with_plain_line_ends(std::move(file.bytes));
  }
  return project;
}

}  // namespace brainyard
