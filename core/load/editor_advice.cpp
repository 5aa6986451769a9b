#include "core/load/editor_advice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/load/file_names.hpp"

namespace brainyard {
namespace {

bool lists_built_in_nodes(const SourceFile& setting) {
  return setting.bytes.find("\"Sequence\"") != std::string::npos;
}

void advise_on_settings(const ProjectFiles& files, Reporter& reporter) {
  const auto is_setting = [](const SourceFile& file) { return has_extension(file.path, ".b3-setting"); };
  const auto main = std::find_if(files.trees.begin(), files.trees.end(), [&](const SourceFile& file) {
    return file.path.starts_with("../") && is_setting(file) && lists_built_in_nodes(file);
  });
  if (main == files.trees.end()) return;
  for (const SourceFile& file : files.trees) {
    if (file.path.starts_with("../") || !is_setting(file) || lists_built_in_nodes(file)) continue;
    reporter.add({.severity = Severity::kNote,
                  .position = {shown_path(files.trees_folder, file.path)},
                  .message = fmt::format(
                      "the VS Code editor reads only the nearest b3-setting, so this one hides the built-in "
                      "nodes from it; move its entries to {} or to a game file",
                      main->path.substr(3))});
  }
}

}  // namespace

void advise_on_editors(const ProjectFiles& files, std::span<const WrittenTree> trees, Reporter& reporter) {
  const auto is_workspace = [](const SourceFile& file) { return has_extension(file.path, ".b3-workspace"); };
  if (std::none_of(files.trees.begin(), files.trees.end(), is_workspace)) return;
  advise_on_settings(files, reporter);
  for (const WrittenTree& tree : trees) {
    if (!tree.parameters_at_top || tree.dialect != Dialect::kNested || tree.file.empty()) continue;
    reporter.add(
        {.severity = Severity::kNote,
         .position = *tree.parameters_at_top,
         .message =
             R"(saving this tree in a behavior3 editor deletes its "input" and "output"; move them into "custom")"});
  }
}

}  // namespace brainyard
