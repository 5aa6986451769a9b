#include "server/versions/releases.hpp"

#include <algorithm>
#include <map>

#include "base/loading/load_project.hpp"
#include "core/value/text.hpp"
#include "server/storage/world_archive.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

// One that concerns no file.
Diagnostic problem(std::string message) { return {.message = std::move(message)}; }

constexpr Duration kFilesRefreshInterval = std::chrono::seconds(1);

Diagnostics only_errors(Diagnostics problems) {
  std::erase_if(problems, [](const Diagnostic& one) { return one.severity != Severity::kError; });
  return problems;
}

bool same_problems(const Diagnostics& a, const Diagnostics& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const Diagnostic& x, const Diagnostic& y) { return to_string(x) == to_string(y); });
}

}  // namespace

Releases::Releases(WorldHost& host, BrainOptions brains, ReloadOptions options,
                   std::unique_ptr<VersionFiles> version_files, std::string server)
    : host_(host),
      brains_(std::move(brains)),
      options_(std::move(options)),
      store_(std::move(version_files), std::move(server)) {
  state_.history = store_.load_history();
  const ProjectOnDisk project = read_files();
  state_.files_version = version_hash(project.files, brains_.load);
  rename_held_files();
  TrialRecord trial = count_crash();
  const VersionHistory& history = state_.history;
  const bool files_are_new = !history.versions.empty() &&
                             state_.files_version != history.versions.back().hash &&
                             state_.files_version != history.canary && state_.files_version != history.held;
  const bool loads_files = options_.mode != "manual" && options_.rollback_window > 0;
  if (files_are_new && loads_files && trial.version != state_.files_version) trial = {state_.files_version};
  starting_trial_ = trial;
  store_.save_trial(trial);
  if (!start_as_before(project)) start_from_files(project);
  resume_trial(trial);
  starting_trial_ = {};
  publish();
}

// Gives the trial that the last process left, unless its version has now crashed too often and is withdrawn.
TrialRecord Releases::count_crash() {
  VersionHistory& history = state_.history;
  TrialRecord trial = store_.trial_in(history);
  if (trial.version.empty() || history.versions.empty() || options_.rollback_window == 0) return {};
  if (!std::exchange(trial.running, true) || ++trial.crashes < options_.rollback_crashes) return trial;
  const std::string failure = "was on trial when the server died, " + counted(trial.crashes, "time");
  log_error("version {} {}", trial.version, failure);
  const auto is_other = [&trial](const PastVersion& past) {
    return !past.rolled_back && past.hash != trial.version;
  };
  if (std::ranges::none_of(history.versions, is_other)) return {};
  history.record("rollback", std::find_if(history.versions.rbegin(), history.versions.rend(), is_other)->hash,
                 trial.version, {.via = "trial", .note = "it " + failure});
  if (history.canary == trial.version) {
    history.keep_withdrawn_canary();
    history.canary.clear();
    history.canary_worlds.clear();
  }
  if (history.versions.back().hash == trial.version) history.versions.back().rolled_back = true;
  history.held = trial.version;
  ++state_.rollbacks;
  note_automatic_rollback(trial.version, failure);
  return {};
}

void Releases::resume_trial(const TrialRecord& before) {
  const std::shared_ptr<Version>& newest = deployment_.newest();
  if (newest->hash != before.version) return;
  trial_ = Trial{newest, before.former_fault_rate, SteadyClock::now() + duration_of(options_.rollback_window),
                 before.crashes};
}

// A restart must not let in files that the running server would have kept out.
bool Releases::start_as_before(const ProjectOnDisk& project) {
  const VersionHistory before = state_.history;
  const std::string files = state_.files_version;
  if (before.versions.empty() ||
      (files == before.versions.back().hash && !before.versions.back().rolled_back))
    return false;
  const bool manual = options_.mode == "manual";
  const bool held = files == before.held;
  if (!held && !manual && before.canary.empty() && options_.canary_worlds.empty()) return false;
  if (!start_from_store(held ? "the files on disk were rolled back" : "the files on disk have not gone live"))
    return false;
  if (held || !manual) take_files(project, {.canary_worlds = before.canary_worlds, .cause = {"start"}});
  return true;
}

void Releases::start_from_files(const ProjectOnDisk& project) {
  Diagnostics problems;
  const std::shared_ptr<Version> version = loaded_.load(project, problems);
  log_diagnostics(problems);
  if (version) {
    store_.put(version->hash, project.files);
    state_.history.held.clear();
    const std::string before = state_.history.versions.empty() ? "" : state_.version();
    if (before != version->hash) state_.history.record("push", version->hash, before, {"start"});
    return deploy({version});
  }
  if (!start_from_store("the files on disk have errors")) throw std::runtime_error("the files have errors");
  state_.errors = only_errors(problems);
  may_pass_later_ = has_errors(project.diagnostics);
}

bool Releases::start_from_store(const std::string& reason) {
  const VersionHistory before = state_.history;
  Deployment stored;
  Diagnostics problems;
  for (auto past = before.versions.rbegin(); past != before.versions.rend() && !stored.live; ++past) {
    if (!past->rolled_back) stored.live = loaded_.load_stored(past->hash, problems);
  }
  if (stored.live && !before.canary.empty()) stored.canary = loaded_.load_stored(before.canary, problems);
  if (stored.canary) stored.canary_worlds = before.canary_worlds;
  log_diagnostics(only_errors(problems));
  if (!stored.live) return false;
  log_warn("starting on the stored version {}, as {}", stored.live->hash, reason);
  deploy(stored);
  return true;
}

ProjectOnDisk Releases::read_files() const { return read_project(brains_.folders, brains_.load.limits); }

bool Releases::offer(const std::function<bool()>& still_unchanged) {
  // Files that were read before this turn could undo a reload or rollback that has come since.
  const std::lock_guard lock(turn_);
  const ProjectOnDisk project = read_files();
  if (!still_unchanged()) return true;
  const std::string files = version_hash(project.files, brains_.load);
  if (files == state_.files_version && !may_pass_later_ && !has_errors(project.diagnostics)) return true;
  if (options_.mode != "manual") {
    // New files must not reach every world just because the last ones were only meant for a few.
    take_files(project, {.canary_worlds = deployment_.canary_worlds, .cause = {"files"}});
  } else {
    may_pass_later_ = false;
    state_.files_version = files;
    if (files == deployment_.live->hash && !has_errors(project.diagnostics)) state_.errors.clear();
  }
  publish();
  return !may_pass_later_;
}

ReleaseResult Releases::reload(const ReloadRequest& request) {
  const std::lock_guard lock(turn_);
  ReleaseResult result = take_files(read_files(), request);
  publish();
  return result;
}

ReleaseResult Releases::take_files(const ProjectOnDisk& project, const ReloadRequest& request) {
  const std::string files = version_hash(project.files, brains_.load);
  if (!files.starts_with(request.expected) && !has_errors(project.diagnostics))
    return refused_because(fmt::format("the files here are version {}, not {}", files, request.expected));
  state_.files_version = files;
  may_pass_later_ = has_errors(project.diagnostics);
  if (may_pass_later_) return refuse_files(project.diagnostics);
  if (files == state_.history.held && !request.force) return refuse_files({held_problem()});

  Diagnostics problems;
  std::shared_ptr<Version> version = host_.deployment()->find(files);
  if (!version) {
    // Loading runs the scripts, which may be what kills the process.
    if (options_.rollback_window > 0 && starting_trial_.version != files) store_.save_trial({files});
    version = loaded_.load(project, problems);
  }
  if (!version) return refuse_files(problems);
  const std::vector<std::string>& worlds =
      request.canary_worlds.empty() ? options_.canary_worlds : request.canary_worlds;
  const Deployment next = worlds.empty() || version == deployment_.live
                              ? Deployment{version}
                              : Deployment{deployment_.live, version, worlds};
  if (!keeps_trees_in_use(next, problems)) {
    may_pass_later_ = true;
    return refuse_files(problems);
  }

  state_.errors.clear();
  const bool was_held = !std::exchange(state_.history.held, "").empty();
  if (next.live == deployment_.live && next.canary == deployment_.canary &&
      next.canary_worlds == deployment_.canary_worlds) {
    // The watcher may have been first with these files, and it knows of no commit.
    const bool has_note = !request.cause.commit.empty() || !request.cause.note.empty();
    if (has_note) state_.history.record("note", version->hash, "", request.cause);
    if (was_held || has_note) save_history();
    return {ReleaseOutcome::kUnchanged};
  }
  log_diagnostics(problems);
  store_.put(version->hash, project.files);
  put_on_trial(version);
  state_.history.record(next.canary ? "canary" : "push", version->hash, deployment_.newest()->hash,
                        request.cause);
  deploy(next);
  ++state_.reloads;
  state_.rollback_reason.clear();
  log_info("version {} is {}", version->hash, next.canary ? "the canary" : "live");
  return {next.canary ? ReleaseOutcome::kCanary : ReleaseOutcome::kLive, problems};
}

ReleaseResult Releases::refuse_files(Diagnostics problems) {
  const Diagnostics errors = only_errors(problems);
  if (!same_problems(errors, state_.errors)) {
    log_diagnostics(errors);
    log_error("the files were refused; version {} stays live", deployment_.live->hash);
    ++state_.refused_reloads;
    state_.errors = errors;
  }
  return {ReleaseOutcome::kRefused, std::move(problems)};
}

ReleaseResult Releases::promote(const ChangeCause& cause) {
  const std::lock_guard lock(turn_);
  if (!deployment_.canary) return refused_because("there is no canary to promote");
  const Deployment next{deployment_.canary};
  Diagnostics problems;
  if (!keeps_trees_in_use(next, problems)) return {ReleaseOutcome::kRefused, problems};
  put_on_trial(next.live);
  state_.history.record("promote", next.live->hash, deployment_.live->hash, cause);
  deploy(next);
  log_info("version {} is live", next.live->hash);
  publish();
  return {ReleaseOutcome::kLive};
}

ReleaseResult Releases::roll_back(std::string_view to, std::string_view from, const ChangeCause& cause) {
  const std::lock_guard lock(turn_);
  if (const std::string& newest = deployment_.newest()->hash; !newest.starts_with(from))
    return refused_because(
        fmt::format("version {} has replaced {} meanwhile, so nothing was rolled back", newest, from));
  // The watcher may not have seen the latest files, and they must not undo this a moment later.
  const std::string files = version_hash(read_files().files, brains_.load);
  ReleaseResult result = go_back(to, files, cause);
  if (result.outcome == ReleaseOutcome::kRolledBack) note_files_after_rollback(files);
  publish();
  return result;
}

ReleaseResult Releases::go_back(std::string_view to, const std::string& held, const ChangeCause& cause) {
  Diagnostics problems;
  const std::optional<std::string> target = rollback_target(to, problems);
  if (!target) return {ReleaseOutcome::kRefused, problems};
  const bool stays_live = *target == deployment_.live->hash;
  if (stays_live && !deployment_.canary) return {ReleaseOutcome::kUnchanged};
  const Deployment next{stays_live ? deployment_.live : loaded_.load_stored(*target, problems)};
  if (!next.live || !keeps_trees_in_use(next, problems))
    return {ReleaseOutcome::kRefused, only_errors(problems)};

  state_.history.held = held == next.live->hash ? "" : held;
  state_.history.versions.back().rolled_back = !stays_live;
  state_.history.keep_withdrawn_canary();
  state_.history.record("rollback", next.live->hash, deployment_.newest()->hash, cause);
  trial_.reset();
  state_.rollback_reason.clear();
  deploy(next);
  ++state_.rollbacks;
  log_warn("rolled back to version {}", next.live->hash);
  return {ReleaseOutcome::kRolledBack};
}

void Releases::note_files_after_rollback(const std::string& files) {
  state_.files_version = files;
  if (files == deployment_.live->hash) state_.errors.clear();
  if (files == state_.history.held) state_.errors = {held_problem()};
}

std::optional<std::string> Releases::rollback_target(std::string_view to, Diagnostics& problems) const {
  if (to.empty() && deployment_.canary) return deployment_.live->hash;
  std::vector<std::string> fitting;
  for (const PastVersion& past : state_.history.versions) {
    const bool fits =
        to.empty() ? !past.rolled_back && past.hash != deployment_.live->hash : past.hash.starts_with(to);
    if (fits) fitting.push_back(past.hash);
  }
  if (fitting.size() == 1 || (to.empty() && !fitting.empty())) return fitting.back();
  problems.push_back(
      problem(to.empty() ? "there is no earlier version to go back to"
                         : fmt::format("{} versions in the history start with '{}'", fitting.size(), to)));
  return std::nullopt;
}

void Releases::tend() {
  refresh_version_files();
  const std::lock_guard lock(turn_);
  const bool freed = loaded_.free_unused();
  measure_memory();
  judge_trial();
  // A bad version may have left much behind in the allocator, though no world stores it.
  host_.return_memory(freed && !state_.history.held.empty());
}

void Releases::judge_trial() {
  if (!trial_) return;
  const Instant now = SteadyClock::now();
  const Trial::Verdict verdict = trial_->judge(options_, host_.running_ticks(), now);
  if (!verdict.over) return;
  const std::string version = std::exchange(trial_, std::nullopt)->version->hash;
  if (!verdict.failure.empty()) {
    log_error("version {} {}", version, verdict.failure);
    // Only that version is held, since the files on disk may be its fix already.
    // Files that a save left out stay held instead.
    const std::string held = state_.history.held.empty() ? version : state_.history.held;
    const ReleaseResult result = go_back("", held, {.via = "trial", .note = "it " + verdict.failure});
    if (result.outcome == ReleaseOutcome::kRolledBack) {
      note_files_after_rollback(state_.files_version);
      note_automatic_rollback(version, verdict.failure);
    } else {
      log_diagnostics(result.problems);
      log_error("it cannot be rolled back");
    }
  }
  publish();
}

void Releases::note_automatic_rollback(const std::string& version, const std::string& failure) {
  ++state_.automatic_rollbacks;
  state_.rollback_reason = fmt::format("version {} {}", version, failure);
}

void Releases::put_on_trial(const std::shared_ptr<Version>& version) {
  // A version that is itself still on trial is no standard to judge by.
  std::optional<double> former = trial_ ? trial_->former_fault_rate : std::nullopt;
  if (!former) former = fault_rate(*deployment_.live);
  trial_.reset();
  if (options_.rollback_window > 0 && version != deployment_.live)
    trial_ = Trial{version, former, SteadyClock::now() + duration_of(options_.rollback_window)};
  store_.save_trial(trial_record());
}

TrialRecord Releases::trial_record() const {
  return trial_ ? TrialRecord{trial_->version->hash, trial_->former_fault_rate, trial_->crashes}
                : TrialRecord{};
}

void Releases::stop() {
  const std::lock_guard lock(turn_);
  TrialRecord record = trial_record();
  record.running = !trial_;
  store_.save_trial(record);
}

std::shared_ptr<Version> Releases::recall(const std::string& hash) {
  const std::shared_ptr<Version> deployed = host_.deployment()->find(hash);
  return deployed ? deployed : loaded_.recall(hash);
}

std::set<std::string> Releases::needed_versions() {
  std::set<std::string> needed;
  if (const WorldArchive* archive = host_.setup().archive) {
    // First those in memory: a world may be about to take one up, and notes its need before it lets go.
    loaded_.free_unused();
    for (const std::shared_ptr<Version>& version : loaded_.all()) needed.insert(version->hash);
    needed.merge(archive->needed_versions());
  }
  return needed;
}

void Releases::save_history() { store_.save_history(state_.history, needed_versions()); }

void Releases::refresh_version_files() {
  if (!store_.shared() || host_.status().lacks_lease || SteadyClock::now() < next_refresh_) return;
  try {
    store_.refresh(needed_versions());
  } catch (const std::exception& error) {
    log_debug("the stored versions cannot be refreshed: {}", error.what());  // The lease's keeper says more.
  }
  next_refresh_ = SteadyClock::now() + kFilesRefreshInterval;
}

bool Releases::keeps_trees_in_use(const Deployment& next, Diagnostics& problems) {
  const Version& arriving = *next.newest();
  const std::vector<std::string> trees = tree_names(*arriving.library);
  const std::vector<std::shared_ptr<Version>> versions = loaded_.all();
  const bool drops_a_tree = std::any_of(versions.begin(), versions.end(), [&trees](const auto& version) {
    if (version->worlds == 0) return false;
    const std::vector<std::string> old = tree_names(*version->library);
    return !std::includes(trees.begin(), trees.end(), old.begin(), old.end());
  });
  if (!drops_a_tree) return true;

  std::map<std::string, std::string> users;  // For each missing tree, the first world by name that uses it.
  host_.visit_all([&](HostedWorld& hosted) {
    if (next.version_for(hosted.name()).get() != &arriving) return;
    for (const std::string& tree : hosted.world().trees_in_use()) {
      if (std::binary_search(trees.begin(), trees.end(), tree)) continue;
      std::string& user = users[tree];
      if (user.empty() || hosted.name() < user) user = hosted.name();
    }
  });
  for (const auto& [tree, world] : users) {
    problems.push_back(
        problem(fmt::format("version {} lacks the tree '{}', which agents in world '{}' are running",
                            arriving.hash, tree, world)));
  }
  return users.empty();
}

// The store is written first, so that no tick runs under a version that a restart would not know.
void Releases::deploy(Deployment next) {
  state_.history.make_live(next.live->hash, options_.kept_versions);
  state_.history.canary = next.canary ? next.canary->hash : "";
  state_.history.canary_worlds = next.canary_worlds;
  save_history();
  deployment_ = std::move(next);
  host_.deploy(deployment_);
}

Diagnostic Releases::held_problem() const {
  return problem(
      fmt::format("these files (version {}) were rolled back; change them, or use 'ctl reload --force'",
                  state_.history.held));
}

void Releases::measure_memory() {
  const std::vector<std::shared_ptr<Version>> versions = loaded_.all();
  state_.loaded_versions = versions.size();
  state_.script_bytes = 0;
  for (const auto& version : versions) state_.script_bytes += script_memory_bytes(*version->library);
  const std::lock_guard lock(published_mutex_);
  published_.loaded_versions = state_.loaded_versions;
  published_.script_bytes = state_.script_bytes;
}

void Releases::publish() {
  store_.save_trial(trial_record());
  measure_memory();
  state_.load_seconds = loaded_.load_seconds();
  state_.failed_writes = store_.failed_writes();
  const std::lock_guard lock(published_mutex_);
  published_ = state_;
}

ReleaseStatus Releases::status() const {
  const std::lock_guard lock(published_mutex_);
  return published_;
}

}  // namespace brainyard
