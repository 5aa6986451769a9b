// `brainyard recordings`: what recordings hold, and the files of their versions.
#include <algorithm>
#include <filesystem>
#include <set>

#include "base/log/log.hpp"
#include "base/text/json_fields.hpp"
#include "core/value/text.hpp"
#include "server/recording/recording_reader.hpp"
#include "tools/cli/command.hpp"
#include "tools/ctl/answer_text.hpp"
#include "tools/replay/search_recordings.hpp"

namespace brainyard {
namespace {

Value recording_as_json(const RecordingSummary& file) {
  const RecordingHeading& heading = file.heading;
  const auto version_as_json = [](const RecordedVersion& version) {
    return json_object({{"version", version.hash}, {"from_tick", version.from_tick}});
  };
  return json_object({{"file", file.name},
                      {"bytes", file.bytes},
                      {"world", heading.world},
                      {"recorded_by", heading.program},
                      {"started_at", static_cast<double>(heading.started_at) / 1000},
                      {"start", name_of(heading.cause)},
                      {"epoch", heading.epoch},
                      {"seed", heading.seed},
                      {"hz", heading.hz > 0 ? Value::number(heading.hz) : Value()},
                      {"agents", heading.agents},
                      {"first_tick", heading.checkpoint_tick + 1},
                      {"last_tick", file.last_tick},
                      {"start_time", seconds_from_micros(heading.checkpoint_time)},
                      {"last_time", seconds_from_micros(file.last_time)},
                      {"versions", json_list(file.versions, version_as_json)},
                      {"settings", json_map(heading.settings, Value::string)},
                      {"finished", file.finished}});
}

TableRow recording_as_row(const RecordingSummary& file) {
  const RecordingHeading& heading = file.heading;
  std::string versions;
  for (const RecordedVersion& version : file.versions)
    versions += versions.empty() ? version.hash : fmt::format(",{}@{}", version.hash, version.from_tick);
  const bool has_ticks = file.last_tick > heading.checkpoint_tick;
  return {
      printable(heading.world),
      utc_text(Value::unsigned_integer(heading.started_at / 1000)),
      std::string(name_of(heading.cause)),
      has_ticks
          ? fmt::format("{}-{}{}", heading.checkpoint_tick + 1, file.last_tick, file.finished ? "" : "+")
          : "-",
      fmt::format("{}-{}", seconds_from_micros(heading.checkpoint_time), seconds_from_micros(file.last_time)),
      std::to_string(heading.agents),
      std::to_string(file.bytes),
      printable(versions),
      printable(file.name)};
}

// A recording may come from anybody, so none of its paths may lead out of the version's folder.
void extract_sources(const std::vector<SourceFile>& files, const std::filesystem::path& root,
                     const std::string& folder) {
  for (const SourceFile& file : files) {
    const std::filesystem::path inside = (std::filesystem::path(folder) / file.path).lexically_normal();
    if (inside.is_absolute() || *inside.begin() == ".." || (inside.native().find('\0') != std::string::npos))
      throw RecordingError(fmt::format("the path '{}' leads out of its folder", file.path));
    const std::string path = root / inside;
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) {
      write_file_atomically(path, file.bytes);
    } else if (const FileContent there = read_file(path, file.bytes.size());
               !there.error.empty() || there.bytes != file.bytes) {
      throw RecordingError(path + " has been changed, and is left as it is");
    }
  }
}

class RecordingsCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.arguments("FILE|DIR...", paths_, 1, SIZE_MAX);
    settings.texts("world", "WORLD", "List only these worlds; * is any text", worlds_);
    settings.text("extract", "DIR", "Also write each version's trees and scripts to DIR/VERSION",
                  extract_to_);
    settings.flag("json", "Print one JSON object, for tools", json_);
    search_.declare(settings);
  }

  int run(const Settings& /*settings*/) override {
    std::vector<Value> listed;
    std::vector<TableRow> rows = {
        {"WORLD", "STARTED", "START", "TICKS", "GAME TIME", "AGENTS", "BYTES", "VERSIONS", "FILE"}};
    for (const RecordingSummary& file : find_recordings(paths_, worlds_)) {
      if (!file.error.empty()) {
        fail(file, file.error);
        continue;
      }
      json_ ? listed.push_back(recording_as_json(file)) : rows.push_back(recording_as_row(file));
      if (!extract_to_.empty()) extract(file);
      if (const std::string damage = search_.is_asked_for() ? search_.search(file) : ""; !damage.empty())
        fail(file, damage);
    }
    if (json_) {
      Value answer = json_object({{"ok", errors_.empty()}, {"recordings", listed}, {"errors", errors_}});
      if (search_.is_asked_for()) {
        answer = answer.with_field(Value::string("found"), Value::list(search_.found()))
                     .with_field(Value::string("more"), Value::boolean(search_.has_more()));
      }
      print_line(to_json(answer));
    } else if (search_.is_asked_for()) {
      search_.print();
    } else if (rows.size() > 1 || errors_.empty()) {
      for (const std::string& line : table(rows)) print_line(line);
    }
    return errors_.empty() ? kExitOk : kExitFailed;
  }

 private:
  void extract(const RecordingSummary& file) try {
    const auto is_new = [this](const RecordedVersion& version) { return !extracted_.contains(version.hash); };
    if (std::none_of(file.versions.begin(), file.versions.end(), is_new)) return;
    RecordingReader reader(file.name);
    reader.start();
    do {
      if (!extracted_.insert(reader.version()).second) continue;
      const std::filesystem::path root = std::filesystem::path(extract_to_) / reader.version();
      const ProjectFiles& files = reader.files();
      // Subtree paths may name the trees folder.
      extract_sources(files.trees, root, files.trees_folder_name.empty() ? "trees" : files.trees_folder_name);
      extract_sources(files.scripts, root, "scripts");
      log_info("version {} is in {}", reader.version(), root.native());
    } while (std::any_of(file.versions.begin(), file.versions.end(), is_new) && reader.next_tick());
  } catch (const RecordingError& error) {
    fail(file, error.what());
  }

  void fail(const RecordingSummary& file, std::string_view error) {
    log_error("{}", errors_.emplace_back(fmt::format("{}: {}", file.name, error)));
  }

  std::vector<std::string> paths_;
  std::vector<std::string> worlds_;
  std::string extract_to_;
  bool json_ = false;
  RecordingsSearch search_;
  std::set<std::string> extracted_;
  std::vector<std::string> errors_;
};

}  // namespace

CommandSpec recordings_command() {
  return command_spec<RecordingsCommand>(
      "recordings", "List or search recordings, or take out their trees and scripts",
      "brainyard recordings /var/lib/brainyard/recordings\n"
      "brainyard recordings recordings --agent 7 --action Cast --from 2026-12-25T21:40Z\n"
      "brainyard recordings incident.recording --extract brains");
}

}  // namespace brainyard
