#include "core/library/newly_read_files.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "core/game/read_game_file.hpp"
#include "core/load/file_names.hpp"

namespace brainyard {
namespace {

bool is_newly_read(const SourceFile& file) {
  for (const std::string_view extension : {".json", ".b3", ".b3-setting", ".b3-workspace", ".lua"}) {
    if (has_extension(file.path, extension)) return !file.path.ends_with(extension) && !is_game_file(file);
  }
  return false;
}

}  // namespace

std::optional<ProjectFiles> without_newly_read_files(const ProjectFiles& files, const Diagnostics& problems,
                                                     Diagnostics& warnings) {
  if (std::none_of(files.trees.begin(), files.trees.end(), is_newly_read) &&
      std::none_of(files.scripts.begin(), files.scripts.end(), is_newly_read)) {
    return std::nullopt;
  }
  std::map<std::string, Diagnostic> first_errors;
  for (const Diagnostic& problem : problems) {
    if (problem.severity == Severity::kError) first_errors.emplace(problem.position.file, problem);
  }
  ProjectFiles rest = files;
  const auto remove = [&](bool faulty_only) {
    const auto remove_from = [&](std::vector<SourceFile>& some, const std::string& folder) {
      return std::erase_if(some, [&](const SourceFile& file) {
        const auto error = first_errors.find(shown_path(folder, file.path));
        if (!is_newly_read(file) || (faulty_only && error == first_errors.end())) return false;
        Diagnostic& warning = warnings.emplace_back(
            faulty_only ? error->second : Diagnostic{.position = {shown_path(folder, file.path)}});
        warning.severity = Severity::kWarning;
        warning.message = faulty_only ? "skipped, as the file has an error: " + warning.message
                                      : "skipped, as the project loads only without it";
        return true;
      });
    };
    return remove_from(rest.trees, rest.trees_folder) + remove_from(rest.scripts, rest.scripts_folder);
  };
  if (remove(true) == 0) remove(false);
  return rest;
}

}  // namespace brainyard
