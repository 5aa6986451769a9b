// brainyard infer: drafts a game file for a project that has none.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "base/files/files.hpp"
#include "base/loading/load_project.hpp"
#include "base/log/log.hpp"
#include "base/project/brain_options.hpp"
#include "core/check/game_draft.hpp"
#include "core/engine/library.hpp"
#include "core/game/read_game_file.hpp"
#include "core/library/load_library.hpp"
#include "core/nodes/built_in.hpp"
#include "proto/codec.hpp"
#include "server/recording/recording_reader.hpp"
#include "tools/cli/command.hpp"

namespace brainyard {
namespace {

void draft_from_input(const TickInput& input, GameDraft& draft) {
  using enum GameDraft::Section;
  const auto add_range = [&](GameDraft::Section section, AssignmentRange range) {
    for (const Assignment& item : input.vars(range))
      draft.saw_key(section, input.names[item.key], item.value);
  };
  const auto add_block = [&](GameDraft::Section section, const ColumnBlock& block) {
    for (const Column& column : block.columns) {
      for (const Value& value : column.values) draft.saw_key(section, input.names[column.key], value);
    }
  };
  for (const Spawn& item : input.spawn) add_range(kVars, item.vars);
  for (const AgentVars& item : input.set) add_range(kVars, item.vars);
  for (const ColumnBlock& block : input.columns) add_block(kVars, block);
  for (const ColumnBlock& block : input.entities) add_block(kEntities, block);
  add_range(kShared, input.shared);
  for (const EventInput& event : input.events) draft.saw_event(input.names[event.name], event.data);
}

void draft_from_output(const TickOutput& output, GameDraft& draft) {
  for (const CommandBatch& batch : output.batches) {
    for (const Command& command : batch.commands) {
      if (command.action == kCancel) continue;
      draft.saw_command(output.text_of(batch, command.action), output.argument_map(batch, command),
                        batch.id_of(command) != 0);
    }
  }
}

void draft_from_recording(const std::string& path, GameDraft& draft) try {
  RecordingReader reader(path);
  reader.start();
  while (reader.next_tick()) {
    draft_from_input(reader.input(), draft);
    if (const std::optional<TickOutput> output = restore_output(reader.saved_output()))
      draft_from_output(*output, draft);
  }
} catch (const RecordingError& error) {
  throw std::runtime_error(fmt::format("{}: {}", path, error.what()));
}

// A game's own leaves whose names a built-in node takes once there is a game file.
void warn_of_captured_leaves(const NodeSource& node, std::set<std::string>& warned) {
  const std::span<const NodeSpec* const> specs = built_in_specs();
  const auto has_its_name = [&node](const NodeSpec* spec) { return spec->is_new && spec->name == node.name; };
  if (node.spec->hidden && std::any_of(specs.begin(), specs.end(), has_its_name) &&
      warned.insert(node.name).second) {
    log_warn(
        "{}:{}: with a game file, '{}' means the built-in node unless the file declares it under "
        "\"commands\"",
        node.position.file, node.position.line, node.name);
  }
  for (const NodeSource& child : node.children) warn_of_captured_leaves(child, warned);
}

class InferCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.arguments("[RECORDING...]", recordings_, 0, SIZE_MAX);
    settings.text("output", "FILE", "Write here, and not to standard output. The file must be new.", output_);
    brains_.declare(settings);
  }

  int run(const Settings& /*settings*/) override {
    ProjectOnDisk project = read_project(brains_.folders, brains_.load.limits);
    refuse_to_replace(project.files);
    GameDraft draft;
    if (!recordings_.empty()) {
      for (const RecordingSummary& file : find_recordings(recordings_, {}))
        draft_from_recording(file.name, draft);
    }
    const LoadResult loaded = has_errors(project.diagnostics)
                                  ? load_project(project, brains_.load)
                                  : load_library(project.files, brains_.load,
                                                 [&](const CompiledProject& all) { draft.add_project(all); });
    if (!loaded.library) {
      log_diagnostics(loaded.diagnostics);
      throw std::runtime_error("the project must load before a game file can be drafted");
    }
    const std::string text = to_pretty_json(draft.to_json());
    output_.empty() ? print(text) : write_file_atomically(output_, text);
    for (const std::string& action : draft.unsure_actions())
      log_warn("a script builds the arguments of '{}' as it runs; see that the draft lists them all", action);
    std::set<std::string> warned;
    for (const TreeSource& tree : *loaded.library->sources) warn_of_captured_leaves(tree.root, warned);
    // What `check` will say once the draft is in place.
    project.files.trees.push_back({"draft.game.json", text});
    log_diagnostics(load_library(project.files, brains_.load).diagnostics);
    return kExitOk;
  }

 private:
  void refuse_to_replace(const ProjectFiles& files) const {
    const auto game = std::find_if(files.trees.begin(), files.trees.end(), is_game_file);
    if (game != files.trees.end())
      throw std::runtime_error("the project already has a game file: " +
                               shown_path(files.trees_folder, game->path));
    if (std::error_code ignored; !output_.empty() && std::filesystem::exists(output_, ignored))
      throw std::runtime_error(output_ + " already exists, so nothing was written");
  }

  BrainOptions brains_;
  std::vector<std::string> recordings_;
  std::string output_;
};

}  // namespace

CommandSpec infer_command() {
  return command_spec<InferCommand>("infer", "Draft a game file from a project's trees, and from recordings",
                                    "brainyard infer --output trees/my.game.json recordings");
}

}  // namespace brainyard
