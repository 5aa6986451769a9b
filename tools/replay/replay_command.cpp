// `brainyard replay`: runs recordings again, as they were or under other brains.

#include "base/loading/load_project.hpp"
#include "base/log/log.hpp"
#include "base/project/brain_options.hpp"
#include "base/text/json_fields.hpp"
#include "core/value/text.hpp"
#include "server/recording/engine_settings.hpp"
#include "tools/cli/command.hpp"
#include "tools/replay/replay.hpp"
#include "tools/replay/replay_text.hpp"

namespace brainyard {
namespace {

class ReplayCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.arguments("FILE|DIR...", paths_, 1, SIZE_MAX);
    settings.texts("world", "WORLD", "Replay only these worlds; * is any text", worlds_);
    settings.add({"trace", "AGENT", "Print this agent's steps, commands and changed variables", "", "",
                  [this](std::string_view text) {
                    options_.traced = parse_plain_integer(text).value_or(Value()).to_unsigned();
                    if (!options_.traced) throw UsageError("expected an agent's id");
                  }});
    settings.count("from-tick", "Begin to trace, and take up other brains, at this tick", options_.from_tick);
    settings.count("to-tick", "Stop after this tick; 0 is the last", to_tick_);
    settings.count("details", "The changed agents whose commands are shown both ways", options_.details);
    settings.flag("fail-on-change", "Exit with 1 if other brains would make any agent act differently",
                  fail_on_change_);
    settings.flag("json", "Print one JSON object, for tools", json_);
    brains_.declare(settings);
    describe_as_substitute(settings, "trees", "Compare with these trees, in place of the recorded ones");
    describe_as_substitute(settings, "scripts", "Compare with these scripts, in place of the recorded ones");
    for (const auto& setting : engine_settings({}))
      settings.find(setting.first)->default_text = "as recorded";
  }

  int run(const Settings& settings) override {
    if (to_tick_ > 0) options_.to_tick = to_tick_;
    if (options_.from_tick > options_.to_tick) throw UsageError("--from-tick is after --to-tick");
    Substitutes substitutes;
    if (!read_substitutes(settings, substitutes)) return kExitFailed;
    RecordedBrains brains(std::move(substitutes), brains_.load.workers);
    const std::vector<RecordingSummary> files = choose_files();
    for (auto first = files.begin(); first != files.end();) {
      auto end = first + 1;
      while (end != files.end() && continues(end[-1], *end)) ++end;
      const Value run = replay_run({first, end}, brains, options_);
      report(run);
      // What follows a damaged file starts from its own checkpoint.
      first = run.field("error").is_null() ? end : first + std::ssize(run.field("files").as_list());
    }
    if (files.empty() && errors_.empty())
      fail(narrowed() ? "there is no recording of those worlds and ticks"
                      : "there is no recording in " + paths_.front());
    if (options_.traced && !met_traced_ && errors_.empty())
      fail(fmt::format("there is no agent {} in these ticks", *options_.traced));
    ok_ = ok_ && errors_.empty();
    if (json_) print_line(to_json(json_object({{"ok", ok_}, {"runs", runs_}, {"errors", errors_}})));
    return ok_ ? kExitOk : kExitFailed;
  }

 private:
  static void describe_as_substitute(Settings& settings, std::string_view name, std::string_view help) {
    settings.find(name)->help = help;
    settings.find(name)->default_text.clear();
  }

  bool narrowed() const { return !worlds_.empty() || options_.from_tick > 0 || to_tick_ > 0; }

  // Only flags count: a config file or a variable that is meant for `serve` must not change a replay.
  bool read_substitutes(const Settings& settings, Substitutes& substitutes) const {
    for (const auto& [name, value] : engine_settings(brains_.load)) {
      if (settings.given_as_flag(name)) substitutes.settings[name] = value;
    }
    const bool other_trees = settings.given_as_flag("trees"),
               other_scripts = settings.given_as_flag("scripts");
    if (!other_trees && !other_scripts) return true;
    // The folder that is not replaced need not exist.
    ProjectFolders folders = brains_.folders;
    if (!other_trees) folders.trees = folders.scripts;
    if (!other_scripts) folders.scripts = folders.trees;
    ProjectOnDisk project = read_project(folders, brains_.load.limits);
    sort_and_deduplicate(project.diagnostics);
    log_diagnostics(project.diagnostics);
    if (other_trees) substitutes.trees = project.files;
    if (other_scripts) substitutes.scripts = project.files;
    return !has_errors(project.diagnostics);
  }

  std::vector<RecordingSummary> choose_files() {
    std::vector<RecordingSummary> files = find_recordings(paths_, worlds_);
    for (const RecordingSummary& file : files) {
      if (!file.error.empty()) fail(file.name + ": " + file.error);
    }
    std::erase_if(files, [this](const RecordingSummary& file) {
      return !file.error.empty() || file.last_tick < options_.from_tick ||
             file.heading.checkpoint_tick >= options_.to_tick;
    });
    return files;
  }

  void report(const Value& run) {
    met_traced_ = met_traced_ || !run.field("trace").as_list().empty();
    if (!run.field("difference").is_null() || (fail_on_change_ && !run.field("changed").as_list().empty()))
      ok_ = false;
    if (json_) {
      runs_.push_back(run);
    } else {
      for (const std::string& line : replay_text(run)) print_line(printable(line));
    }
    if (!run.field("error").is_null()) fail(std::string(run.field("error").as_string()));
  }

  void fail(const std::string& error) {
    log_error("{}", error);
    errors_.push_back(error);
  }

  std::vector<std::string> paths_;
  std::vector<std::string> worlds_;
  BrainOptions brains_;
  ReplayOptions options_;
  std::uint64_t to_tick_ = 0;
  bool fail_on_change_ = false;
  bool json_ = false;

  bool ok_ = true;
  bool met_traced_ = false;
  std::vector<Value> runs_;
  std::vector<std::string> errors_;
};

}  // namespace

CommandSpec replay_command() {
  return command_spec<ReplayCommand>(
      "replay", "Run recordings again, or see what other brains would have done",
      "brainyard replay recordings --world arena\n"
      "brainyard replay incident.recording --trace 42 --from-tick 900 --to-tick 920\n"
      "brainyard replay incident.recording --trees trees --scripts scripts");
}

}  // namespace brainyard
