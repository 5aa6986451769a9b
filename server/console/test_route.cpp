// Runs scenarios against the files on disk with a page's drafts, in worlds of their own.
#include <algorithm>
#include <deque>

#include "base/loading/load_project.hpp"
#include "base/text/json_fields.hpp"
#include "base/threads/thread_role.hpp"
#include "core/value/utf8.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/draft.hpp"
#include "server/console/time_limit.hpp"
#include "server/scenario/known_names.hpp"
#include "server/scenario/play.hpp"
#include "server/versions/apply_changes.hpp"

namespace brainyard::console {
namespace {

constexpr double kMostScenarioSeconds = 60;
// The server's own worlds must keep their memory.
constexpr std::uint64_t kMostScenarioWorldBytes = 256 << 20;
// These bound the answer.
constexpr std::size_t kMostListedResults = 1000;
constexpr std::size_t kMostTraceLines = 1000;
constexpr std::size_t kMostDetailLines = 100;
constexpr std::size_t kLongestShownLine = 2000;

class ScenarioRun {
 public:
  // With `only`, it plays just the scenario at that place in each file, and traces it.
  ScenarioRun(const ProjectFolders& folders, std::shared_ptr<const Library> library,
              std::function<void()> check_time, std::optional<std::uint64_t> only)
      : folders_(folders),
        library_(std::move(library)),
        names_(*library_),
        options_{.before_tick = std::move(check_time)},
        only_(only) {}

  // False if time ran out.
  bool play_file(const SourceFile& file) {
    const std::string shown = shown_path(library_->files->trees_folder, file.path);
    std::size_t index = 0;
    std::string name;
    try {
      Diagnostics problems;
      const std::vector<scenario::Scenario> scenarios =
          scenario::read_scenarios(file.bytes, shown, scenario::without_suffix(file.path), library_->limits,
                                   problems, options_.before_tick);
      for (const Diagnostic& problem : problems)
        add(file.path, 0, "", "failed", {failure_json({problem.position, problem.message})});
      for (; index < scenarios.size(); ++index) {
        if (only_ && index != *only_) continue;
        name = scenarios[index].name;
        std::vector<Value> failures = play(scenarios[index]);
        const char* const outcome = failures.empty() ? "passed" : "failed";
        add(file.path, index, name, outcome, std::move(failures));
      }
    } catch (const OutOfTime&) {
      add(file.path, index, name, "stopped", {});
      return false;
    }
    return true;
  }

  Value json() const {
    return json_object({{"passed", passed_},
                        {"failed", failed_},
                        {"results", results_},
                        {"trace", std::vector<std::string>(trace_.begin(), trace_.end())},
                        {"trace_left_out", trace_left_out_}});
  }

 private:
  std::vector<Value> play(const scenario::Scenario& one) {
    scenario::Trace trace;
    if (only_) trace = [this](const std::string& line) { note(line); };
    std::vector<Value> failures;
    for (const std::optional<scenario::Failure>& found :
         {names_.find_impossible(one), scenario::play(one, library_, workspace_, trace, options_)}) {
      if (found) failures.push_back(failure_json(*found));
    }
    return failures;
  }

  // The last lines are those that lead to a failure.
  void note(const std::string& line) {
    trace_.push_back(shortened(line, kLongestShownLine));
    if (trace_.size() <= kMostTraceLines) return;
    trace_.pop_front();
    ++trace_left_out_;
  }

  Value failure_json(const scenario::Failure& failure) const {
    std::vector<Value> details;
    for (const std::string& line : failure.details) {
      if (details.size() < kMostDetailLines)
        details.push_back(Value::string(shortened(line, kLongestShownLine)));
    }
    return problem_json(
               {.position = failure.position, .message = shortened(failure.message, kLongestShownLine)},
               folders_)
        .with_field(Value::string("details"), Value::list(std::move(details)));
  }

  void add(const std::string& path, std::uint64_t index, const std::string& name, std::string_view outcome,
           std::vector<Value> failures) {
    passed_ += outcome == "passed";
    failed_ += outcome == "failed";
    if (results_.size() >= kMostListedResults && outcome != "stopped") return;
    results_.push_back(json_object({{"file", path},
                                    {"index", index},
                                    {"name", shortened(name, kLongestShownLine)},
                                    {"outcome", outcome},
                                    {"failures", std::move(failures)}}));
  }

  const ProjectFolders& folders_;
  const std::shared_ptr<const Library> library_;
  const scenario::KnownNames names_;
  const scenario::PlayOptions options_;
  const std::optional<std::uint64_t> only_;
  Workspace workspace_;
  std::uint64_t passed_ = 0;
  std::uint64_t failed_ = 0;
  std::vector<Value> results_;
  std::deque<std::string> trace_;
  std::uint64_t trace_left_out_ = 0;
};

}  // namespace

HttpResponse answer_test(const ConsoleView& view, const HttpRequest& request) {
  const BrainOptions& brains = view.console.brains;
  const std::string path(request.parameter("path"));
  const std::optional<std::uint64_t> only = optional_count(request, "only");
  if (only && path.empty()) throw UsageError("'only' needs a 'path'");
  const double seconds = amount_parameter(request, "seconds", kUsualScenarioSeconds, kMostScenarioSeconds);
  const std::unique_lock turn(view.console.testing, std::try_to_lock);
  if (!turn) return error_response(429, "somebody else is running scenarios; try again in a moment");
  set_thread_role("editor", ThreadRole::kBulk);

  LoadOptions options = brains.load;
  options.workers = 1;
  options.limits.world_bytes = std::min(options.limits.world_bytes, kMostScenarioWorldBytes);
  const ProjectOnDisk project = project_after(read_project(brains.folders, options.limits),
                                              changes_of(edits_in_body(view, request)), options.limits);
  std::vector<const SourceFile*> files;
  for (const SourceFile& file : project.files.trees) {
    if (scenario::is_scenario_file(file.path) && (path.empty() || file.path == path)) files.push_back(&file);
  }
  if (files.empty() && !path.empty()) return error_response(404, "there is no scenario file " + path);
  LoadResult loaded = load_project(project, options);
  if (!loaded.library) {
    std::erase_if(loaded.diagnostics, [](const Diagnostic& one) { return one.severity != Severity::kError; });
    return json_response(422, json_object({{"error", "the project has errors, so no scenario was run"},
                                           {"problems", problems_json(loaded.diagnostics, brains.folders)}}));
  }
  ScenarioRun run(brains.folders, loaded.library, time_limit(view, seconds), only);
  for (const SourceFile* file : files) {
    if (!run.play_file(*file)) break;
  }
  return json_response(200, run.json());
}

}  // namespace brainyard::console
