#include "base/loading/project_nodes.hpp"

#include <unistd.h>

#include <stdexcept>

#include "base/loading/load_project.hpp"
#include "core/game/read_game_file.hpp"
#include "core/load/file_names.hpp"
#include "core/load/survey.hpp"

namespace brainyard {

GameFile project_game(const ProjectFiles& files) {
  Diagnostics problems;
  std::optional<GameFile> game = read_game_file(files, problems);
  if (problems.empty()) return std::move(game).value_or(GameFile());
  log_diagnostics(problems);
  throw std::runtime_error("the project's game file could not be loaded");
}

std::vector<ListedNode> project_nodes(ProjectOnDisk project, const LoadOptions& options) {
  const GameFile game = project_game(project.files);
  const std::vector<Declaration> commands = declared_commands(project.files, options.limits);
  std::erase_if(project.files.trees, [](const SourceFile& file) {
    return !has_extension(file.path, ".b3-setting") && !file.path.ends_with("node-config.json");
  });
  LoadResult result = load_project(project, options);
  // An error in a node belongs to a tree that a script wrote.
  std::erase_if(result.diagnostics, [](const Diagnostic& each) {
    return each.severity != Severity::kError || !each.node_id.empty();
  });
  if (!result.diagnostics.empty()) {
    log_diagnostics(result.diagnostics);
    throw std::runtime_error("the project's own nodes could not be loaded");
  }
  return list_nodes(result.nodes, commands, game);
}

ProjectOnDisk read_project_if_any(const ProjectFolders& folders, bool trees_required, const Limits& limits) {
  ProjectOnDisk project = read_project(folders, limits);
  if (!trees_required && ::access(folders.trees.c_str(), F_OK) != 0) {
    std::erase_if(project.diagnostics,
                  [&](const Diagnostic& each) { return each.position.file == folders.trees; });
  }
  return project;
}

}  // namespace brainyard
