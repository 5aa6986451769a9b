// brainyard convert: a tree file of any dialect, as nested trees.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/files/files.hpp"
#include "base/loading/load_project.hpp"
#include "base/loading/project_nodes.hpp"
#include "base/project/brain_options.hpp"
#include "core/export/convert.hpp"
#include "core/load/file_names.hpp"
#include "core/load/strict_fields.hpp"
#include "tools/cli/command.hpp"

namespace brainyard {
namespace {

namespace fs = std::filesystem;

struct OutputPlace {
  std::string path_prefix;
  std::string node_config;  // The workspace's node definitions, if it has them.
};

bool holds_workspace(const fs::path& folder) {
  std::error_code absent;
  const fs::directory_iterator entries(folder, absent);
  return std::any_of(begin(entries), end(entries), [](const fs::directory_entry& entry) {
    return has_extension(entry.path().filename().string(), ".b3-workspace");
  });
}

fs::path full_path(const fs::path& folder) {
  return (fs::absolute(folder) / "").lexically_normal().parent_path();
}

// Subtree paths start at the closest workspace, which may lie beside the trees folder; else at that folder.
OutputPlace place_of(const fs::path& output, const fs::path& project_trees) {
  const fs::path folder = full_path(output);
  const bool in_project = *folder.lexically_relative(full_path(project_trees)).begin() != "..";
  const fs::path trees = in_project ? full_path(project_trees) : folder;
  const auto prefix_from = [&](const fs::path& start) {
    return start == folder ? "" : folder.lexically_relative(start).generic_string() + "/";
  };
  for (fs::path start = folder;; start = start.parent_path()) {
    if (holds_workspace(start)) {
      const fs::path config = start / "node-config.b3-setting";
      return {prefix_from(start),
              fs::exists(config) ? config.lexically_proximate(fs::current_path()).string() : ""};
    }
    if (start == trees.parent_path()) return {prefix_from(trees)};
  }
}

// Each editor reads one list of nodes. What the workspace's list already says of a node stands.
std::string with_definitions(const std::string& path, const SourceFile& added, const Limits& limits) {
  Json list = StrictFields(path, file_bytes(path, limits.file_bytes)).root();
  if (!list.is_list())
    throw std::runtime_error(path + " is not a list of node definitions, so nothing was written");
  const StrictFields entries(added.path, added.bytes);
  for (const Json& entry : entries.root().items) {
    const auto same = [&](const Json& old) { return old["name"].text() == entry["name"].text(); };
    if (std::none_of(list.items.begin(), list.items.end(), same)) list.items.push_back(entry);
  }
  return to_pretty_json(list);
}

class ConvertCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.arguments("FILE", files_, 1, 1);
    settings.text("tree", "TITLE", "Of a classic project, the tree to print, with its subtrees in place.",
                  title_);
    settings.text("output", "DIR", "Write every tree of the file into this trees folder instead.", output_);
    settings.flag("force", "Replace files that are already there.", force_);
    brains_.declare(settings);
  }

  int run(const Settings& /*settings*/) override {
    if (!title_.empty() && !output_.empty())
      throw UsageError("--output writes every tree, so it takes no --tree");
    const SourceFile source{files_.front(), file_bytes(files_.front(), brains_.load.limits.file_bytes)};
    // A name that the project defines keeps its meaning, where it would otherwise be translated.
    const std::vector<ListedNode> nodes =
        project_nodes(read_project_if_any(brains_.folders, false, brains_.load.limits), brains_.load);
    std::vector<const NodeSpec*> built_in, own;
    for (const ListedNode& node : nodes)
      (node.spec.scripted || node.command ? own : built_in).push_back(&node.spec);

    const OutputPlace place = output_.empty() ? OutputPlace() : place_of(output_, brains_.folders.trees);
    Diagnostics problems;
    const ConvertOptions options{output_.empty() ? Subtrees::kInPlace : Subtrees::kAsFiles, title_,
                                 brains_.load.limits, place.path_prefix};
    const std::vector<SourceFile> converted = convert_to_nested(source, {built_in, own}, options, problems);
    log_diagnostics(problems);
    if (converted.empty()) return kExitFailed;
    output_.empty() ? print(converted.front().bytes) : write_all(converted, place);
    return kExitOk;
  }

 private:
  void write_all(std::vector<SourceFile> files, const OutputPlace& place) const {
    for (SourceFile& file : files) {
      if (has_extension(file.path, ".b3-setting") && !place.node_config.empty()) {
        file = {place.node_config, with_definitions(place.node_config, file, brains_.load.limits)};
        continue;
      }
      file.path = shown_path(output_, file.path);
      if (!force_ && fs::exists(file.path))
        throw std::runtime_error(
            fmt::format("{} already exists, so nothing was written; --force replaces it", file.path));
    }
    for (const SourceFile& file : files) {
      write_file_atomically(file.path, file.bytes);
      print_line(file.path);
    }
  }

  BrainOptions brains_;
  std::vector<std::string> files_;
  std::string title_;
  std::string output_;
  bool force_ = false;
};

}  // namespace

CommandSpec convert_command() {
  return command_spec<ConvertCommand>("convert", "Rewrite a tree file of any dialect in the nested one",
                                      "brainyard convert old/wolf.json > trees/wolf.json\n"
                                      "brainyard convert old/monsters.b3 --output trees");
}

}  // namespace brainyard
