// brainyard test: runs the scenarios that lie beside the trees.
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "base/files/files.hpp"
#include "base/loading/load_project.hpp"
#include "base/project/brain_options.hpp"
#include "tools/cli/command.hpp"
#include "tools/scenario/play.hpp"

namespace brainyard {
namespace {

constexpr std::chrono::milliseconds kWatchPause{100};

struct ScenarioFile {
  std::string path;
  std::string tree;  // The one beside it.
};

// Names and notes are the user's text, and must not forge a line or steer the terminal.
void print_as_text(std::string line) {
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  print_line(line);
}

// Follows links to folders but not a link that is the file itself, whose own name gives its tree.
std::string resolve_folders(const std::string& path, bool is_folder) {
  const std::size_t name = is_folder ? path.size() : path.rfind('/') + 1;
  const std::unique_ptr<char, void (*)(void*)> real(
      ::realpath((path.substr(0, name) + (is_folder ? "/." : ".")).c_str(), nullptr), std::free);
  return real ? fmt::format("{}/{}", real.get(), path.substr(name)) : path;
}

// A tree's file stands for the scenario beside it.
std::string scenario_path_for(const std::string& path) {
  if (path.ends_with(scenario::kFileSuffix) || !(path.ends_with(".json") || path.ends_with(".b3")))
    return path;
  return path.substr(0, path.rfind('.')).append(scenario::kFileSuffix);
}

class TestCommand final : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.arguments("[FILE...]", chosen_, 0, SIZE_MAX);
    settings.flag("watch", "Run again whenever a tree, script or scenario is saved", watch_);
    settings.flag("trace", "Print every command, result and log line", trace_);
    brains_.declare(settings);
  }

  int run() override {
    if (!watch_) return run_all() ? kExitOk : kExitFailed;
    for (;;) {
      const std::string tested = stamp();
      run_all();
      print_line("Watching for changes; Ctrl-C stops.\n");
      // An editor may save in several steps, so wait for the files to stand still.
      for (std::string last = tested;;) {
        std::this_thread::sleep_for(kWatchPause);
        const std::string before = std::exchange(last, stamp());
        if (last != tested && last == before) break;
      }
    }
  }

 private:
  std::vector<ScenarioFile> scenarios_under(const std::string& folder) const {
    ProjectFolders folders = brains_.folders;
    folders.trees = folder;
    const std::string prefix = folder.ends_with('/') ? folder : folder + "/";
    std::vector<ScenarioFile> files;
    for (const std::string& path : list_project(folders).trees) {
      if (path.ends_with(scenario::kFileSuffix))
        files.push_back({prefix + path, scenario::without_suffix(path)});
    }
    return files;
  }

  // `fallback` serves for a file outside the trees folder.
  std::string tree_beside(const std::string& path, const std::string& fallback) const {
    const std::string real = resolve_folders(path, false),
                      root = resolve_folders(brains_.folders.trees, true);
    return real.starts_with(root) ? scenario::without_suffix(real.substr(root.size())) : fallback;
  }

  std::vector<ScenarioFile> find_files() const {
    if (chosen_.empty()) return scenarios_under(brains_.folders.trees);
    std::vector<ScenarioFile> files;
    for (const std::string& word : chosen_) {
      struct stat status {};
      if (::stat(word.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
        for (ScenarioFile& file : scenarios_under(word)) files.push_back(std::move(file));
      } else {
        const std::string path = scenario_path_for(word);
        files.push_back({path, scenario::without_suffix(path.substr(path.rfind('/') + 1))});
      }
    }
    for (ScenarioFile& file : files) file.tree = tree_beside(file.path, file.tree);
    return files;
  }

  // Changes when anything does that the outcome depends on.
  std::string stamp() const {
    std::string stamp = std::to_string(list_project(brains_.folders).fingerprint);
    for (const ScenarioFile& file : find_files()) {
      struct stat status {};
      if (::stat(file.path.c_str(), &status) != 0) continue;
      stamp += fmt::format(" {} {} {} {}.{}", file.path, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec);
    }
    return stamp;
  }

  bool run_all() {
    const LoadResult loaded = load_project(brains_.folders, brains_.load);
    for (const Diagnostic& problem : loaded.diagnostics) {
      if (problem.severity == Severity::kError) print_as_text(to_string(problem));
    }
    if (!loaded.library) {
      print_line("No scenario was run: the trees or scripts have errors.");
      return false;
    }
    const std::vector<ScenarioFile> files = find_files();
    if (files.empty()) {
      print_line("No scenario was found. Write one as NAME.test.json beside the tree NAME.json.");
      return false;
    }
    passed_ = failed_ = 0;
    Workspace workspace;
    for (const ScenarioFile& file : files) run_file(file, loaded.library, workspace);
    print_line(fmt::format("{} passed, {} failed", passed_, failed_));
    return failed_ == 0;
  }

  void run_file(const ScenarioFile& file, const std::shared_ptr<const Library>& library,
                Workspace& workspace) {
    const Limits& limits = brains_.load.limits;
    const FileContent content = read_file(file.path, limits.file_bytes);
    Diagnostics problems;
    std::vector<scenario::Scenario> scenarios;
    if (content.error.empty()) {
      scenarios = scenario::read_scenarios(content.bytes, file.path, file.tree, limits, problems);
    } else {
      problems.push_back({Severity::kError, {file.path}, "", "", "the file " + content.error});
    }
    if (scenarios.empty()) count(false, file.path);
    for (const Diagnostic& problem : problems) print_as_text(to_string(problem));

    scenario::Trace trace;
    if (trace_) trace = [](const std::string& line) { print_as_text("      " + line); };
    for (const scenario::Scenario& one : scenarios) {
      const std::optional<scenario::Failure> failure = scenario::play(one, library, workspace, trace);
      count(!failure, one.name.empty() ? file.path : file.path + ": " + one.name);
      if (!failure) continue;
      print_as_text(to_string(Diagnostic{Severity::kError, failure->position, "", "", failure->message}));
      for (const std::string& line : failure->details) print_as_text("      " + line);
    }
  }

  void count(bool passed, const std::string& title) {
    ++(passed ? passed_ : failed_);
    print_as_text((passed ? "ok    " : "FAIL  ") + title);
  }

  BrainOptions brains_;
  std::vector<std::string> chosen_;
  bool watch_ = false;
  bool trace_ = false;
  std::size_t passed_ = 0;
  std::size_t failed_ = 0;
};

}  // namespace

CommandSpec test_command() {
  return command_spec<TestCommand>("test", "Run the scenarios (NAME.test.json) that lie beside the trees",
                                   "brainyard test --watch\nbrainyard test trees/wolf.test.json --trace");
}

}  // namespace brainyard
