// brainyard check: loads a project as serve would, and lists its problems.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/files/files.hpp"
#include "base/loading/load_project.hpp"
#include "base/loading/project_nodes.hpp"
#include "base/project/brain_options.hpp"
#include "core/game/read_game_file.hpp"
#include "core/load/file_names.hpp"
#include "core/load/json.hpp"
#include "core/load/survey.hpp"
#include "core/value/text.hpp"
#include "server/scenario/scenario.hpp"
#include "tools/cli/command.hpp"

namespace brainyard {
namespace {

// One spelling for each place. Only folders are resolved, since a linked file goes by the link's name.
std::string place_of(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path full = std::filesystem::absolute(path, ignored);
  if (std::filesystem::is_directory(full, ignored))
    return std::filesystem::weakly_canonical(full, ignored) / "";
  return std::filesystem::weakly_canonical(full.parent_path(), ignored) / full.filename();
}

// The files named on the command line, and which of a project's problems bear on them.
class FileSelection {
 public:
  // A file from outside the project's folders joins it, in place of any of its name.
  FileSelection(const std::vector<std::string>& names, const Limits& limits, ProjectOnDisk& project)
      : project_(project), limits_(limits) {
    if (names.empty()) return;
    locate(project.files.trees_folder, project.files.trees);
    locate(project.files.scripts_folder, project.files.scripts);
    for (const std::string& name : names) {
      if (!select(place_of(name))) add_outsider(name);
    }
  }

  // Keeps all that is in the files themselves, and the errors of what they depend on.
  void filter(Diagnostics& diagnostics) const {
    const ProjectFiles& files = project_.files;
    std::set<std::string> unrelated;
    for (const SourceFile& file : files.trees) {
      const bool may_be_tree = has_extension(file.path, ".json") || has_extension(file.path, ".b3");
      const bool shared = !may_be_tree || file.path.ends_with("node-config.json") ||
                          has_extension(file.path, ".model.json") || has_game_file_name(file.path);
      if (!shared) unrelated.insert(shown_path(files.trees_folder, file.path));
    }
    for (const std::string& path : files_used_by(paths_, files, limits_))
      unrelated.erase(shown_path(files.trees_folder, path));
    std::erase_if(diagnostics, [&](const Diagnostic& each) {
      return !shown_.contains(each.position.file) &&
             (each.severity != Severity::kError || unrelated.contains(each.position.file));
    });
    for (Diagnostic& each : diagnostics) {
      if (const auto found = shown_.find(each.position.file); found != shown_.end())
        each.position.file = found->second;
    }
  }

 private:
  struct Member {
    std::string path;
    std::string shown;
  };

  void locate(const std::string& folder, const std::vector<SourceFile>& files) {
    for (const SourceFile& file : files) {
      const std::string shown = shown_path(folder, file.path);
      members_.emplace(place_of(shown), Member{file.path, shown});
    }
  }

  // The file at `place`, or all under it if it is a folder. False if there is none.
  bool select(const std::string& place) {
    const std::size_t before = paths_.size();
    for (auto at = members_.lower_bound(place); at != members_.end(); ++at) {
      if (place.ends_with('/') ? !at->first.starts_with(place) : at->first != place) break;
      shown_[at->second.shown] = at->second.shown;
      paths_.push_back(at->second.path);
    }
    return paths_.size() > before;
  }

  void add_outsider(const std::string& name) {
    if (place_of(name).ends_with('/')) {
      throw UsageError(fmt::format(
          "the folder {} holds none of the project's files; to check it as one, pass it as --trees", name));
    }
    FileContent content = read_file(name, limits_.file_bytes);
    if (!content.error.empty()) {
      project_.diagnostics.push_back({.position = {name}, .message = "the file " + content.error});
      return;
    }
    const bool is_script = has_extension(name, ".lua");
    std::vector<SourceFile>& files = is_script ? project_.files.scripts : project_.files.trees;
    const std::string& folder = is_script ? project_.files.scripts_folder : project_.files.trees_folder;
    std::string path = name.substr(name.rfind('/') + 1);
    while (shown_.contains(shown_path(folder, path))) path.insert(0, "other/");
    std::erase_if(files, [&](const SourceFile& file) { return file.path == path; });
    shown_[shown_path(folder, path)] = name;
    paths_.push_back(path);
    files.push_back({std::move(path), std::move(content.bytes)});
  }

  ProjectOnDisk& project_;
  const Limits& limits_;
  std::multimap<std::string, Member> members_;  // By place.
  std::vector<std::string> paths_;
  std::map<std::string, std::string> shown_;  // From a file's name in diagnostics to the user's name for it.
};

// Only warnings, since a server runs whatever its scenarios say.
void check_scenarios(const ProjectFiles& files, const Limits& limits, Diagnostics& diagnostics) {
  Diagnostics found;
  for (const SourceFile& file : files.trees) {
    if (!scenario::is_scenario_file(file.path)) continue;
    const std::string tree = scenario::without_suffix(file.path);
    scenario::read_scenarios(file.bytes, shown_path(files.trees_folder, file.path), tree, limits, found);
  }
  for (Diagnostic& problem : found) {
    problem.severity = Severity::kWarning;
    diagnostics.push_back(std::move(problem));
  }
  sort_and_deduplicate(diagnostics);
}

Json problem_as_json(const Diagnostic& problem) {
  Json json = Json::object();
  json.add("file", Json::string(problem.position.file));
  json.add("line", {.scalar = Value::integer(problem.position.line)});
  json.add("column", {.scalar = Value::integer(problem.position.column)});
  json.add("severity", Json::string(name_of(problem.severity)));
  if (!problem.node_id.empty()) json.add("node", Json::string(problem.node_id));
  if (!problem.node_name.empty()) json.add("name", Json::string(problem.node_name));
  json.add("message", Json::string(problem.message));
  return json;
}

std::size_t count_problems(const Diagnostics& problems, Severity severity) {
  return std::ranges::count(problems, severity, &Diagnostic::severity);
}

std::size_t count_errors(const Diagnostics& problems) { return count_problems(problems, Severity::kError); }

class CheckCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.arguments("[FILE...]", files_, 0, SIZE_MAX);
    settings.flag("json", "Print one JSON object, for tools.", json_);
    settings.flag("strict", "Fail on warnings too. Notes never fail.", strict_);
    brains_.declare(settings);
  }

  int run(const Settings& settings) override {
    ProjectOnDisk project =
        read_project_if_any(brains_.folders, settings.given("trees") || files_.empty(), brains_.load.limits);
    const FileSelection selection(files_, brains_.load.limits, project);
    LoadResult result = load_project(project, brains_.load);
    check_scenarios(project.files, brains_.load.limits, result.diagnostics);
    const std::size_t all_errors = count_errors(result.diagnostics);
    if (!files_.empty()) selection.filter(result.diagnostics);

    const std::size_t errors = count_errors(result.diagnostics);
    const bool ok = errors == 0 && (!strict_ || count_problems(result.diagnostics, Severity::kWarning) == 0);
    json_ ? print_json(result, ok) : print_text(result, all_errors - errors);
    return ok ? kExitOk : kExitFailed;
  }

 private:
  static void print_text(const LoadResult& result, std::size_t errors_elsewhere) {
    std::string text;
    for (const Diagnostic& problem : result.diagnostics) text += to_string(problem) + '\n';
    const std::size_t errors = count_errors(result.diagnostics);
    text += fmt::format("version {}: ", result.version);
    if (result.library) text += counted(tree_names(*result.library).size(), "tree") + ", ";
    text += fmt::format("{}, {}", counted(errors, "error"),
                        counted(count_problems(result.diagnostics, Severity::kWarning), "warning"));
    if (const std::size_t notes = count_problems(result.diagnostics, Severity::kNote))
      text += ", " + counted(notes, "note");
    if (errors_elsewhere > 0)
      text += fmt::format(" (and {} in other files)", counted(errors_elsewhere, "error"));
    print_line(text);
  }

  static void print_json(const LoadResult& result, bool ok) {
    Json trees = Json::list(), problems = Json::list();
    if (result.library) {
      for (const std::string& name : tree_names(*result.library)) trees.items.push_back(Json::string(name));
    }
    for (const Diagnostic& problem : result.diagnostics) problems.items.push_back(problem_as_json(problem));
    Json json = Json::object();
    json.add("ok", {.scalar = Value::boolean(ok)});
    json.add("version", Json::string(result.version));
    json.add("trees", std::move(trees));
    json.add("problems", std::move(problems));
    print(to_pretty_json(json));
  }

  BrainOptions brains_;
  std::vector<std::string> files_;
  bool json_ = false;
  bool strict_ = false;
};

}  // namespace

CommandSpec check_command() {
  return command_spec<CheckCommand>("check", "Load trees and scripts as serve would, and list every problem",
                                    "brainyard check --trees ai --unknown-leaves command\n"
                                    "brainyard check --json trees/wolf.json");
}

}  // namespace brainyard
