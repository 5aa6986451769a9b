// brainyard init: a starter project that checks, tests and runs as it is.
#include <fmt/core.h>
#include <sys/stat.h>

#include "base/files/files.hpp"
#include "base/loading/project_nodes.hpp"
#include "core/embedded_file.hpp"
#include "core/export/lua_stubs.hpp"
#include "tools/bots/starters.hpp"
#include "tools/cli/command.hpp"

namespace brainyard {

std::span<const EmbeddedFile> starter_files();
std::span<const EmbeddedFile> lua_stub_files();

namespace {

std::vector<SourceFile> starter_project() {
  std::vector<SourceFile> files;
  ProjectOnDisk project;
  for (const EmbeddedFile& file : starter_files()) {
    const SourceFile& copy =
        files.emplace_back(SourceFile{std::string(file.path), std::string(file.content)});
    const SourceFile inside{copy.path.substr(copy.path.find('/') + 1), copy.bytes};
    if (copy.path.starts_with("trees/")) project.files.trees.push_back(inside);
    if (copy.path.starts_with("scripts/")) project.files.scripts.push_back(inside);
  }
  for (const EmbeddedFile& file : lua_stub_files())
    files.push_back({fmt::format("types/{}", file.path), std::string(file.content)});
  const GameFile game = project_game(project.files);
  files.push_back({"types/game.lua", to_lua_stubs(game)});
  const std::vector<ListedNode> nodes = project_nodes(std::move(project), {});
  files.push_back({"tree.schema.json", to_pretty_json(to_tree_schema(nodes, &game))});
  files.push_back({"node-config.b3-setting", to_pretty_json(to_editor_setting(nodes))});
  return files;
}

class InitCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.arguments("DIR", folders_, 1, 1);
    settings.choice("bots", swarm::bot_starter_kinds(), "Make bots that load-test this kind of game", bots_);
  }

  int run(const Settings& /*settings*/) override {
    const std::string& folder = folders_.front();
    const std::vector<SourceFile> files = bots_.empty() ? starter_project() : swarm::bot_starter(bots_);
    for (const SourceFile& file : files) {
      const std::string path = shown_path(folder, file.path);
      struct stat status {};
      if (::lstat(path.c_str(), &status) == 0) {
        throw std::runtime_error(
            fmt::format("{} already exists, so nothing was written; choose a new folder", path));
      }
    }
    for (const SourceFile& file : files) write_file_atomically(shown_path(folder, file.path), file.bytes);
    const std::string next =
        bots_.empty() ? "brainyard check\n  brainyard test\n  brainyard serve"
                      : fmt::format("brainyard swarm --target {} --scenario scenario.json --bots 1",
                                    swarm::example_target(bots_));
    print_line(fmt::format("Made a project in {}. Read its README.md, then in that folder try:\n  {}", folder,
                           next));
    return kExitOk;
  }

 private:
  std::vector<std::string> folders_;
  std::string bots_;
};

}  // namespace

CommandSpec init_command() {
  return command_spec<InitCommand>(
      "init", "Make a starter project: a game file, trees, scripts, a scenario and editor files",
      "brainyard init my-brains\nbrainyard init --bots websocket my-bots");
}

}  // namespace brainyard
