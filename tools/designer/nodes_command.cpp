// brainyard nodes: every node that a project's trees may name.
#include <unistd.h>

#include <filesystem>

#include "base/files/files.hpp"
#include "base/loading/project_nodes.hpp"
#include "base/project/brain_options.hpp"
#include "core/export/lua_stubs.hpp"
#include "core/load/strict_fields.hpp"
#include "tools/cli/command.hpp"

namespace brainyard {
namespace {

class NodesCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.choice(
        "format", {"markdown", "b3-setting", "json", "schema", "lua"},
        "A reference page, behavior3editor's definitions, a list for tools, a JSON Schema for trees, "
        "or the game file's types for the Lua language server.",
        format_);
    settings.text("output", "FILE", "Write here. In a b3-setting file, what the team added is kept.",
                  output_);
    settings.flag("built-in", "Leave out the project's own nodes.", built_in_);
    brains_.declare(settings);
  }

  int run(const Settings& settings) override {
    ProjectOnDisk project =
        built_in_ ? ProjectOnDisk()
                  : read_project_if_any(brains_.folders, settings.given("trees"), brains_.load.limits);
    // The file that is being replaced must not keep alive a node that is declared nowhere else.
    std::erase_if(project.files.trees, [&](const SourceFile& file) {
      std::error_code ignored;
      return format_ == "b3-setting" &&
             std::filesystem::equivalent(shown_path(project.files.trees_folder, file.path), output_, ignored);
    });
    const GameFile game = project_game(project.files);
    const std::string text =
        format_ == "lua" ? to_lua_stubs(game) : render(project_nodes(std::move(project), brains_.load), game);
    output_.empty() ? print(text) : write_file_atomically(output_, text);
    return kExitOk;
  }

 private:
  std::string render(const std::vector<ListedNode>& nodes, const GameFile& game) const {
    if (format_ == "markdown") return to_node_reference(nodes);
    if (format_ == "json") return to_pretty_json(to_node_list(nodes));
    if (format_ == "schema") return to_pretty_json(to_tree_schema(nodes, &game));
    return to_pretty_json(to_editor_setting(nodes, existing_setting()));
  }

  Json existing_setting() const {
    if (output_.empty() || ::access(output_.c_str(), F_OK) != 0) return {};
    const std::string bytes = file_bytes(output_, brains_.load.limits.file_bytes);
    if (bytes.empty()) return {};
    Json setting = StrictFields(output_, bytes).root();
    if (!setting.is_list() && !is_node_list(setting)) {
      throw std::runtime_error(output_ + " is not a list of node definitions, so it was left alone");
    }
    return setting;
  }

  BrainOptions brains_;
  std::string format_ = "markdown";
  std::string output_;
  bool built_in_ = false;
};

}  // namespace

CommandSpec nodes_command() {
  return command_spec<NodesCommand>("nodes", "List every node that trees may name, Lua ones too",
                                    "brainyard nodes --format b3-setting --output node-config.b3-setting\n"
                                    "brainyard nodes --format schema --output tree.schema.json");
}

}  // namespace brainyard
