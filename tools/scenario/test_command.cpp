// brainyard test: runs the scenarios that lie beside the trees.
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "base/files/files.hpp"
#include "base/loading/load_project.hpp"
#include "base/project/brain_options.hpp"
#include "base/threads/clock.hpp"
#include "core/debug/coverage.hpp"
#include "server/scenario/known_names.hpp"
#include "server/scenario/play.hpp"
#include "tools/cli/command.hpp"
#include "tools/scenario/junit.hpp"

namespace brainyard {
namespace {

constexpr std::chrono::milliseconds kWatchPause{100};

struct ScenarioFile {
  std::string path;
  std::string tree;  // The one beside it.
};

// Names and notes are the user's text.
void print_as_text(std::string_view line) { print_line(without_controls(line)); }

std::vector<std::string> error_lines(const Diagnostics& problems) {
  std::vector<std::string> lines;
  for (const Diagnostic& problem : problems) {
    if (problem.severity == Severity::kError) lines.push_back(to_string(problem));
  }
  return lines;
}

// A tree's file stands for the scenario beside it.
std::string scenario_path_for(const std::string& path) {
  if (scenario::is_scenario_file(path) || !(has_extension(path, ".json") || has_extension(path, ".b3")))
    return path;
  return path.substr(0, path.rfind('.')).append(scenario::kFileSuffix);
}

class TestCommand final : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.arguments("[FILE...]", chosen_, 0, SIZE_MAX);
    settings.flag("watch", "Run again whenever a tree, script or scenario is saved", watch_);
    settings.flag("trace", "Print every command, result and log line", trace_);
    settings.flag("coverage", "List the branches, states and transitions that no scenario took",
                  wants_coverage_);
    settings.text("junit", "FILE", "Also write the results there, as JUnit XML", junit_path_);
    settings.count("only-seed", "Play each scenario that has many seeds with just this one", only_seed_);
    brains_.declare(settings);
  }

  int run(const Settings& settings) override {
    if (settings.given("only-seed")) options_.only_seed = only_seed_;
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
      if (scenario::is_scenario_file(path)) files.push_back({prefix + path, scenario::without_suffix(path)});
    }
    return files;
  }

  // `fallback` serves for a file outside the trees folder. Links to folders are followed, but not a link that
  // is the file itself, whose own name gives its tree.
  std::string tree_beside(const std::filesystem::path& path, const std::string& fallback) const {
    std::error_code ignored;
    const std::string real = canonical(absolute(path, ignored).parent_path(), ignored) / path.filename(),
                      root = std::filesystem::canonical(brains_.folders.trees, ignored) / "";
    return real.starts_with(root) ? scenario::without_suffix(real.substr(root.size())) : fallback;
  }

  std::vector<ScenarioFile> find_files() const {
    if (chosen_.empty()) return scenarios_under(brains_.folders.trees);
    std::vector<ScenarioFile> files;
    for (const std::string& word : chosen_) {
      if (std::error_code ignored; std::filesystem::is_directory(word, ignored)) {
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
    cases_.clear();
    run_scenarios();
    if (!junit_path_.empty()) write_file_atomically(junit_path_, scenario::to_junit_xml(cases_));
    return count_failed() == 0;
  }

  std::size_t count_failed() const {
    return std::count_if(cases_.begin(), cases_.end(),
                         [](const scenario::TestCase& one) { return !one.problem.empty(); });
  }

  void give_up(std::vector<std::string> lines) {
    for (const std::string& line : lines) print_as_text(line);
    cases_.push_back({.file = brains_.folders.trees, .problem = std::move(lines), .ran = false});
  }

  void run_scenarios() {
    const LoadResult loaded = load_project(brains_.folders, brains_.load);
    if (!loaded.library) {
      std::vector<std::string> lines = error_lines(loaded.diagnostics);
      lines.emplace_back("No scenario was run: the trees or scripts have errors.");
      return give_up(std::move(lines));
    }
    const std::vector<ScenarioFile> files = find_files();
    if (files.empty())
      return give_up({"No scenario was found. Write one as NAME.test.json beside the tree NAME.json."});
    const auto coverage = wants_coverage_ ? std::make_shared<debug::Coverage>(loaded.library) : nullptr;
    options_.probe = coverage;
    const scenario::KnownNames names(*loaded.library);
    Workspace workspace;
    for (const ScenarioFile& file : files) {
      for (const scenario::Scenario& one : read(file)) run_one(file, one, loaded.library, names, workspace);
    }
    if (coverage) {
      for (const std::string& line : coverage->report(chosen_.empty())) print_as_text(line);
    }
    print_line(fmt::format("{} passed, {} failed", cases_.size() - count_failed(), count_failed()));
  }

  // A file that does not load counts as one failure.
  std::vector<scenario::Scenario> read(const ScenarioFile& file) {
    const Limits& limits = brains_.load.limits;
    const FileContent content = read_file(file.path, limits.file_bytes);
    Diagnostics problems;
    std::vector<scenario::Scenario> scenarios;
    if (content.error.empty()) {
      scenarios = scenario::read_scenarios(content.bytes, file.path, file.tree, limits, problems);
    } else {
      problems.push_back({Severity::kError, {file.path}, "", "", "the file " + content.error});
    }
    if (scenarios.empty()) add({.file = file.path, .problem = error_lines(problems), .ran = false});
    return scenarios;
  }

  void run_one(const ScenarioFile& file, const scenario::Scenario& one,
               const std::shared_ptr<const Library>& library, const scenario::KnownNames& names,
               Workspace& workspace) {
    scenario::Trace trace;
    if (trace_) trace = [](const std::string& line) { print_as_text("      " + line); };
    const Instant began = SteadyClock::now();
    const std::optional<scenario::Failure> failure = scenario::play(one, library, workspace, trace, options_);
    scenario::TestCase result{file.path, one.name, seconds_in(SteadyClock::now() - began)};
    for (const std::optional<scenario::Failure>& found : {names.find_impossible(one), failure}) {
      if (!found) continue;
      result.problem.push_back(
          to_string(Diagnostic{Severity::kError, found->position, "", "", found->message}));
      for (const std::string& line : found->details) result.problem.push_back("      " + line);
    }
    add(std::move(result));
  }

  void add(scenario::TestCase result) {
    print_as_text((result.problem.empty() ? "ok    " : "FAIL  ") + result.file +
                  (result.name.empty() ? "" : ": " + result.name));
    for (const std::string& line : result.problem) print_as_text(line);
    cases_.push_back(std::move(result));
  }

  BrainOptions brains_;
  std::vector<std::string> chosen_;
  bool watch_ = false;
  bool trace_ = false;
  bool wants_coverage_ = false;
  std::string junit_path_;
  std::uint64_t only_seed_ = 0;
  scenario::PlayOptions options_;
  std::vector<scenario::TestCase> cases_;
};

}  // namespace

CommandSpec test_command() {
  return command_spec<TestCommand>("test", "Run the scenarios (NAME.test.json) that lie beside the trees",
                                   "brainyard test --watch\nbrainyard test trees/wolf.test.json --trace");
}

}  // namespace brainyard
