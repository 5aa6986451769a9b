#include "server/console/draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>

#include "base/text/json_fields.hpp"
#include "core/engine/library.hpp"
#include "core/game/read_game_file.hpp"
#include "core/library/load_library.hpp"
#include "core/load/file_names.hpp"
#include "core/load/tree_index.hpp"
#include "server/console/time_limit.hpp"
#include "server/console/tree_file.hpp"
#include "server/scenario/scenario.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard::console {
namespace {

constexpr std::size_t kMostProblems = 200;

bool is_error(const Diagnostic& problem) { return problem.severity == Severity::kError; }

std::set<std::string> lost_trees_in_use(const ConsoleView& view, const Library& drafted) {
  std::set<std::string> lost;
  const std::shared_ptr<const Library> live = view.host.deployment()->live->library;
  const auto is_kept = [&drafted](const auto& program) { return drafted.find(program->name) != nullptr; };
  if (std::all_of(live->programs.begin(), live->programs.end(), is_kept)) return lost;
  view.host.visit_all([&](HostedWorld& hosted) {
    for (std::string& tree : hosted.world().trees_in_use()) {
      if (!drafted.find(tree)) lost.insert(std::move(tree));
    }
  });
  return lost;
}

bool were_all_there_before(const Diagnostics& errors, const ProjectFiles& files, const LoadOptions& options) {
  if (errors.empty()) return true;
  std::set<std::string> before;
  for (const Diagnostic& problem : load_library(files, options).diagnostics)
    before.insert(to_string(problem));
  return std::all_of(errors.begin(), errors.end(),
                     [&before](const Diagnostic& error) { return before.contains(to_string(error)); });
}

bool is_tree_of(std::string_view file, const std::string& tree) {
  return (tree + "/").starts_with(std::string(without_tree_extension(file)) + "/");
}

// A tree goes with its file's name, with its title in a classic project, or with the script that made it.
bool could_drop(const FileEdit& edit, const std::string& tree, const ProjectFiles& live) {
  if (edit.file.kind != FileKind::kScript) return is_tree_of(edit.file.path, tree);
  return std::ranges::none_of(live.trees,
                              [&tree](const SourceFile& file) { return is_tree_of(file.path, tree); });
}

void add_lost_trees(const ConsoleView& view, const std::vector<FileEdit>& edits, const Library& drafted,
                    Diagnostics& problems) {
  const std::shared_ptr<const Library> live = view.host.deployment()->live->library;
  for (const std::string& tree : lost_trees_in_use(view, drafted)) {
    const auto cause = std::ranges::find_if(
        edits, [&](const FileEdit& edit) { return could_drop(edit, tree, *live->files); });
    if (cause == edits.end()) continue;
    problems.push_back({.position = {shown_path_of(*drafted.files, cause->file.kind, cause->file.path)},
                        .message = fmt::format("agents run the tree \"{}\", which would go", tree)});
  }
}

// What loading the project would pass over in a file that is written.
Diagnostics unread_problems(const ConsoleView& view, FileKind kind, const SourceFile& file,
                            const ProjectFiles& after) {
  const Limits& limits = view.console.brains.load.limits;
  const Position top{shown_path_of(after, kind, file.path)};
  if (kind == FileKind::kTree && !survey_tree_file(file.path, file.bytes, limits).dialect)
    return {{.position = top, .message = "this is no tree, as it has no \"root\" node"}};
  if (kind == FileKind::kGame && !is_game_file(file))
    return {{.position = top,
             .message = "this is no game file, which has sections such as \"vars\" and no tree"}};
  if (kind == FileKind::kTable &&
      std::ranges::find(after.trees, file.path, &SourceFile::path) == after.trees.end())
    return {
        {Severity::kNote, top, "", "", "the game file names no table with this file, so nothing reads it"}};
  if (kind != FileKind::kScenario) return {};
  Diagnostics problems;
  try {
    scenario::read_scenarios(file.bytes, top.file, scenario::without_suffix(file.path), limits, problems,
                             time_limit(view, kUsualScenarioSeconds));
  } catch (const OutOfTime&) {
    return {{.position = top, .message = "it takes too long to read here; run it with brainyard test"}};
  }
  return problems;
}

// Moves the problems of the file that an edit leaves from `loaded` to `own`.
void take_own_problems(const ConsoleView& view, const FileEdit& edit, const ProjectFiles& after,
                       Diagnostics& loaded, Diagnostics& own) {
  if (!edit.bytes) return;
  const FileOnDisk& file = edit.result();
  const std::string shown = shown_path_of(after, file.kind, file.path);
  const auto is_own = [&shown](const Diagnostic& problem) { return problem.position.file == shown; };
  Diagnostics found;
  std::ranges::copy_if(loaded, std::back_inserter(found), is_own);
  std::erase_if(loaded, is_own);
  if (!has_errors(found)) {
    Diagnostics unread = unread_problems(view, file.kind, {file.path, *edit.bytes}, after);
    if (!unread.empty()) found = std::move(unread);
  }
  own.insert(own.end(), found.begin(), found.end());
}

// Empty if it lies elsewhere.
std::string_view path_within(std::string_view folder, std::string_view shown) {
  while (folder.size() > 1 && folder.ends_with('/')) folder.remove_suffix(1);
  const std::string prefix = shown_path(folder, "");
  return shown.starts_with(prefix) ? shown.substr(prefix.size()) : "";
}

}  // namespace

DraftVerdict judge_edits(const ConsoleView& view, const std::vector<FileEdit>& edits,
                         const ProjectOnDisk& before, const ProjectOnDisk& after) {
  LoadOptions options = view.console.brains.load;
  options.workers = 1;
  const bool only_scenarios =
      std::ranges::all_of(edits, [](const FileEdit& edit) { return edit.file.kind == FileKind::kScenario; });
  LoadResult loaded = only_scenarios ? LoadResult() : load_library(after.files, options);

  Diagnostics own, &others = loaded.diagnostics;
  for (const FileEdit& edit : edits) take_own_problems(view, edit, after.files, others, own);
  std::erase_if(others, std::not_fn(is_error));
  if (!has_errors(own) && loaded.library) add_lost_trees(view, edits, *loaded.library, own);

  DraftVerdict verdict{!has_errors(own) && were_all_there_before(others, before.files, options),
                       std::move(own)};
  std::stable_partition(verdict.problems.begin(), verdict.problems.end(), is_error);
  verdict.problems.insert(verdict.problems.end(), others.begin(), others.end());
  std::ranges::copy_if(after.diagnostics, std::back_inserter(verdict.problems), is_error);
  return verdict;
}

Value problem_json(const Diagnostic& problem, const ProjectFolders& folders) {
  const std::string_view shown = problem.position.file;
  const bool is_script = has_extension(shown, ".lua");
  const std::string_view path = path_within(is_script ? folders.scripts : folders.trees, shown);
  return json_object({{"severity", name_of(problem.severity)},
                      {"file", is_script || path.empty() ? shown : path},
                      {"script", text_or_null(is_script ? path : "")},
                      {"line", Value::integer(problem.position.line)},
                      {"column", Value::integer(problem.position.column)},
                      {"id", text_or_null(problem.node_id)},
                      {"name", text_or_null(problem.node_name)},
                      {"message", problem.message}});
}

Value problems_json(const Diagnostics& problems, const ProjectFolders& folders) {
  std::vector<Value> list;
  for (const Diagnostic& problem : std::span(problems).first(std::min(problems.size(), kMostProblems)))
    list.push_back(problem_json(problem, folders));
  return Value::list(std::move(list));
}

}  // namespace brainyard::console
