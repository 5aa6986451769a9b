#include "server/console/draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text/json_fields.hpp"
#include "core/debug/tree_plan.hpp"
#include "core/library/load_library.hpp"
#include "core/load/tree_index.hpp"
#include "server/console/console.hpp"
#include "server/console/tree_file.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard::console {
namespace {

constexpr std::size_t kMostProblems = 200;

bool is_error(const Diagnostic& problem) { return problem.severity == Severity::kError; }

// A classic project can lose a tree to a change of title.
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

}  // namespace

DraftVerdict judge_draft(const ConsoleView& view, const SourceFile& draft) {
  LoadOptions options = view.console.brains.load;
  options.workers = 1;
  const ProjectOnDisk project = read_project(view.console.brains.folders, options.limits);
  ProjectFiles files = project.files;
  std::erase_if(files.trees, [&draft](const SourceFile& file) { return file.path == draft.path; });
  files.trees.push_back(draft);
  LoadResult loaded = load_library(files, options);

  const Position top{shown_path(files.trees_folder, draft.path)};
  Diagnostics own, others;
  for (Diagnostic& problem : loaded.diagnostics) {
    if (problem.position.file == top.file) {
      own.push_back(std::move(problem));
    } else if (is_error(problem)) {
      others.push_back(std::move(problem));
    }
  }
  const TreeFileContent content = survey_tree_file(draft.path, draft.bytes, options.limits);
  if (!has_errors(own) && !content.dialect)
    own = {{.position = top, .message = "this is no tree, as it has no \"root\" node"}};
  if (!has_errors(own) && loaded.library) {
    const std::string prefix = std::string(without_tree_extension(draft.path)) + "/";
    for (const std::string& tree : lost_trees_in_use(view, *loaded.library)) {
      if (!(tree + "/").starts_with(prefix)) continue;
      own.push_back(
          {.position = top, .message = fmt::format("agents run the tree \"{}\", which would go", tree)});
    }
  }

  DraftVerdict verdict{!has_errors(own) && were_all_there_before(others, project.files, options),
                       std::move(own)};
  std::stable_partition(verdict.problems.begin(), verdict.problems.end(), is_error);
  verdict.problems.insert(verdict.problems.end(), others.begin(), others.end());
  std::copy_if(project.diagnostics.begin(), project.diagnostics.end(), std::back_inserter(verdict.problems),
               is_error);
  return verdict;
}

Value problems_json(const Diagnostics& problems, std::string_view trees_folder) {
  std::vector<Value> list;
  for (const Diagnostic& problem : std::span(problems).first(std::min(problems.size(), kMostProblems))) {
    const std::string_view tree_file = debug::tree_file_of(problem.position.file, trees_folder);
    list.push_back(json_object({{"severity", name_of(problem.severity)},
                                {"file", tree_file.empty() ? problem.position.file : tree_file},
                                {"line", Value::integer(problem.position.line)},
                                {"column", Value::integer(problem.position.column)},
                                {"id", text_or_null(problem.node_id)},
                                {"name", text_or_null(problem.node_name)},
                                {"message", problem.message}}));
  }
  return Value::list(std::move(list));
}

}  // namespace brainyard::console
