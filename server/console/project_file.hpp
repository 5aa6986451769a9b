// A file that the editor names: what kind it is, where it may lie, and what it holds now.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/load/written_tree.hpp"
#include "server/console/console.hpp"

namespace brainyard::console {

// A script's path starts from the scripts folder, and any other from the trees folder.
enum class FileKind : std::uint8_t { kTree, kScript, kScenario, kGame, kTable };

std::string_view kind_name(FileKind kind);
// No name is a tree. Throws a UsageError.
FileKind kind_named(std::string_view name);

// The revision of a file that is not on disk.
constexpr std::string_view kNoRevision = "new";

std::string revision_of(std::string_view bytes);

// .csv, .tsv or .txt, which is what a spreadsheet calls its text in UTF-16.
bool has_table_extension(std::string_view path);

// Where on disk a path leads, through any links. The file need not exist. Throws an HttpError unless both the
// path and its end are those of such a file, inside its folder.
std::string locate_file(const ProjectFolders& folders, FileKind kind, const std::string& path);

// As the user would type it, and as diagnostics have it.
std::string shown_path_of(const ProjectFiles& project, FileKind kind, std::string_view path);

// Throws an HttpError for a file that the editor may not open.
struct FileOnDisk {
  FileOnDisk(const BrainOptions& brains, FileKind kind, std::string path);
  // The request's `kind` and `path`.
  FileOnDisk(const ConsoleView& view, const HttpRequest& request);

  std::string revision() const { return exists ? revision_of(bytes) : std::string(kNoRevision); }
  std::string text() const;

  FileKind kind;
  std::string path;
  std::string place;
  bool exists = false;
  bool read_only = false;
  bool is_link = false;
  std::string bytes;
  std::optional<Dialect> dialect;
};

}  // namespace brainyard::console
