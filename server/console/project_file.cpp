#include "server/console/project_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>

#include "base/files/files.hpp"
#include "core/game/read_game_file.hpp"
#include "core/load/decode_text.hpp"
#include "core/load/file_names.hpp"
#include "core/load/tree_index.hpp"
#include "core/value/suggest.hpp"
#include "core/value/utf8.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/tree_file.hpp"
#include "server/scenario/scenario.hpp"

namespace brainyard::console {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestPath = 1024;
constexpr std::size_t kLongestName = 255;

bool has_tree_extension(std::string_view path) {
  return (has_extension(path, ".json") || has_extension(path, ".b3")) && !is_companion_file(path);
}

struct KindOfFile {
  std::string_view name;
  bool (*fits)(std::string_view path);
  std::string_view rule;
};

// By FileKind.
constexpr KindOfFile kKindsOfFile[] = {
    {"tree", has_tree_extension, "must be a tree's, and end in .json or .b3"},
    {"script", is_script_file, "must be a script's, and end in .lua"},
    {"scenario", scenario::is_scenario_file, "must be a scenario's, and end in .test.json"},
    {"game", has_game_file_name, "must be a game file's, and end in .game.json"},
    {"table", has_table_extension, "must be a table's, and end in .csv, .tsv or .txt"},
};

const KindOfFile& about(FileKind kind) { return kKindsOfFile[static_cast<std::size_t>(kind)]; }

const std::string& folder_for(const ProjectFolders& folders, FileKind kind) {
  return kind == FileKind::kScript ? folders.scripts : folders.trees;
}

// Empty for a path that the loader would read.
std::string_view fault_in_path(FileKind kind, std::string_view path) {
  const auto is_odd = [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' || letter == '\x7F' || letter == '\\';
  };
  if (!is_valid_utf8(path) || std::any_of(path.begin(), path.end(), is_odd))
    return "must be UTF-8, without control characters or backslashes";
  if (path.size() > kLongestPath) return "is too long";
  if (path.starts_with('/'))
    return kind == FileKind::kScript ? "must start from the scripts folder"
                                     : "must start from the trees folder";
  for (std::size_t start = 0; start <= path.size();) {
    const std::string_view name = path.substr(start, path.find('/', start) - start);
    if (name.empty() || name.starts_with('.')) return "may have no name that is empty or starts with a dot";
    if (name.size() > kLongestName) return "has a name that is too long";
    start += name.size() + 1;
  }
  return about(kind).fits(path) ? "" : about(kind).rule;
}

// Notes are .txt files too, so such a file is a table only if the game file says so.
bool is_unnamed_text(const ProjectFolders& folders, const std::string& path) {
  return has_extension(path, ".txt") && !std::ranges::binary_search(list_project(folders).trees, path);
}

}  // namespace

std::string_view kind_name(FileKind kind) { return about(kind).name; }

FileKind kind_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const KindOfFile& kind : kKindsOfFile) {
    if (name.empty() || name == kind.name) return static_cast<FileKind>(names.size());
    names.push_back(kind.name);
  }
  throw UsageError(
      fmt::format("'kind' must be tree, script, scenario, game or table.{}", suggest(name, names)));
}

std::string revision_of(std::string_view bytes) {
  return fmt::format("{:016x}", XXH64(bytes.data(), bytes.size(), 0));
}

bool has_table_extension(std::string_view path) {
  return has_extension(path, ".csv") || has_extension(path, ".tsv") || has_extension(path, ".txt");
}

std::string locate_file(const ProjectFolders& folders, FileKind kind, const std::string& path) {
  if (const std::string_view fault = fault_in_path(kind, path); !fault.empty())
    throw HttpError(400, fmt::format("the path {}", fault));
  const char* const folder = kind == FileKind::kScript ? "scripts" : "trees";
  std::error_code error;
  // A project's first script makes its folder.
  const std::string root = fs::weakly_canonical(fs::absolute(folder_for(folders, kind)), error) / "";
  if (error) throw HttpError(500, fmt::format("the {} folder cannot be opened: {}", folder, error.message()));

  // What does not exist yet cannot be a link, so it is enough to follow the longest part that does.
  const std::string whole = root + path;
  fs::path known = whole;
  while (known.has_relative_path() && !fs::exists(fs::symlink_status(known, error)))
    known = known.parent_path();
  std::string place = fs::canonical(known, error).string() + whole.substr(known.native().size());
  if (error || !place.starts_with(root) || !about(kind).fits(place) ||
      (has_extension(place, ".txt") && !has_extension(path, ".txt")))
    throw HttpError(
        403, fmt::format("{} is a link, or lies under one, that leads to no {} file in the {} folder", path,
                         kind_name(kind), folder));
  if (known == whole ? !fs::is_regular_file(known, error) : !fs::is_directory(known, error))
    throw HttpError(400, fmt::format("{} is not an ordinary file in a folder", path));
  return place;
}

std::string shown_path_of(const ProjectFiles& project, FileKind kind, std::string_view path) {
  return shown_path(kind == FileKind::kScript ? project.scripts_folder : project.trees_folder, path);
}

FileOnDisk::FileOnDisk(const BrainOptions& brains, FileKind kind, std::string given_path)
    : kind(kind), path(std::move(given_path)), place(locate_file(brains.folders, kind, path)) {
  struct stat status {};
  exists = ::stat(place.c_str(), &status) == 0;
  if (!exists) return;
  if (is_unnamed_text(brains.folders, path)) throw HttpError(403, path + " is no table of the game file");
  read_only = (status.st_mode & 0222) == 0;
  is_link = fs::is_symlink(fs::path(folder_for(brains.folders, kind)) / path);
  FileContent content = read_file(place, brains.load.limits.file_bytes);
  if (!content.error.empty()) throw HttpError(422, path + " " + content.error);
  bytes = std::move(content.bytes);
  if (kind == FileKind::kGame && !is_game_file({path, bytes}))
    throw HttpError(403, path + " holds something other than a game file");
  if (kind != FileKind::kTree) return;
  const TreeFileContent survey = survey_tree_file(path, bytes, brains.load.limits);
  if (survey.other_json) throw HttpError(403, path + " holds something other than a tree");
  dialect = survey.dialect;
}

FileOnDisk::FileOnDisk(const ConsoleView& view, const HttpRequest& request)
    : FileOnDisk(view.console.brains, kind_named(request.parameter("kind")),
                 text_parameter(request, "path")) {}

std::string FileOnDisk::text() const {
  Diagnostics problems;
  std::optional<std::string> decoded = decode_text(bytes, path, problems);
  if (!decoded) throw HttpError(422, to_string(problems.front()));
  return std::move(*decoded);
}

}  // namespace brainyard::console
