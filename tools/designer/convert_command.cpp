// brainyard convert: a tree file of any dialect, as nested trees.
#include <fmt/core.h>
#include <unistd.h>

#include "base/files/files.hpp"
#include "base/loading/load_project.hpp"
#include "base/loading/project_nodes.hpp"
#include "base/project/brain_options.hpp"
#include "core/export/convert.hpp"
#include "tools/cli/command.hpp"

namespace brainyard {
namespace {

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

  int run() override {
    if (!title_.empty() && !output_.empty())
      throw UsageError("--output writes every tree, so it takes no --tree");
    FileContent content = read_file(files_.front(), brains_.load.limits.file_bytes);
    if (!content.error.empty()) throw std::runtime_error(files_.front() + " " + content.error);

    // A name that the project defines keeps its meaning, where it would otherwise be translated.
    const std::vector<ListedNode> nodes =
        project_nodes(read_project_if_any(brains_.folders, false, brains_.load.limits), brains_.load);
    std::vector<const NodeSpec*> built_in, own;
    for (const ListedNode& node : nodes)
      (node.spec.scripted || node.command ? own : built_in).push_back(&node.spec);

    Diagnostics problems;
    const ConvertOptions options{output_.empty() ? Subtrees::kInPlace : Subtrees::kAsFiles, title_,
                                 brains_.load.limits};
    const std::vector<SourceFile> converted =
        convert_to_nested({files_.front(), std::move(content.bytes)}, {built_in, own}, options, problems);
    log_diagnostics(problems);
    if (converted.empty()) return kExitFailed;
    output_.empty() ? print(converted.front().bytes) : write_all(converted);
    return kExitOk;
  }

 private:
  void write_all(const std::vector<SourceFile>& files) const {
    for (const SourceFile& file : files) {
      const std::string path = shown_path(output_, file.path);
      if (!force_ && ::access(path.c_str(), F_OK) == 0) {
        throw std::runtime_error(
            fmt::format("{} already exists, so nothing was written; --force replaces it", path));
      }
    }
    for (const SourceFile& file : files) {
      write_file_atomically(shown_path(output_, file.path), file.bytes);
      print_line(shown_path(output_, file.path));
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
