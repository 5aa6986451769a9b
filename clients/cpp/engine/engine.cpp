#include <algorithm>
#include <cstdio>

#include "base/project/read_project.hpp"
#include "clients/cpp/engine/local_world.hpp"
#include "clients/cpp/src/world_state.hpp"
#include "core/engine/snapshot.hpp"
#include "core/engine/snapshot_bytes.hpp"
#include "core/library/load_library.hpp"

namespace brainyard::game {
namespace {

// A snapshot can only be read under the version that wrote it, so that version's files go with it.
constexpr StoredFormat kSavedWorld{"BRNYSAVE", "saved world", 1};

LoadOptions load_options_of(const EngineOptions& options) {
  if (options.threads < 1 || options.threads > 1024)
    throw std::invalid_argument("threads must be from 1 to 1024");
  LoadOptions load{options.unknown_leaves_are_commands ? UnknownLeaves::kCommand : UnknownLeaves::kError,
                   options.threads};
  for (const auto& given : options.limits) {
    const auto limit = std::find_if(std::begin(kLimitTable), std::end(kLimitTable),
                                    [&](const LimitInfo& known) { return known.name == given.first; });
    // The client's own codec fixes the depth of values.
    if (limit == std::end(kLimitTable) || limit->member == &Limits::value_depth)
      throw std::invalid_argument("there is no limit '" + given.first + "'");
    if (given.second == 0) throw std::invalid_argument("the limit " + given.first + " must be at least 1");
    load.limits.*limit->member = given.second;
  }
  return load;
}

void log_to_standard_error(const LogEntry& entry) {
  if (entry.level == "debug") return;
  const std::string agent = entry.agent ? "agent " + std::to_string(*entry.agent) + ": " : "";
  std::fprintf(stderr, "brainyard: %s: %s%s\n", std::string(entry.level).c_str(), agent.c_str(),
               std::string(entry.text).c_str());
}

void add_problems(std::vector<Problem>& problems, const Diagnostics& diagnostics) {
  for (const Diagnostic& found : diagnostics) {
    const Position& at = found.position;
    problems.push_back(
        {found.severity == Severity::kError, at.file, at.line, at.column, brainyard::to_string(found)});
  }
}

std::string errors_as_text(const std::vector<Problem>& problems) {
  std::string text;
  for (const Problem& problem : problems) {
    if (problem.is_error) text.append(text.empty() ? "" : "\n").append(problem.text);
  }
  return text;
}

std::shared_ptr<const LoadedVersion> load_version(ProjectOnDisk project, const LoadOptions& options) {
  std::vector<Problem> problems;
  add_problems(problems, project.diagnostics);
  if (has_errors(project.diagnostics)) throw LoadError(std::move(problems));
  LoadResult loaded = load_library(project.files, options);
  add_problems(problems, loaded.diagnostics);
  if (!loaded.library) throw LoadError(std::move(problems));
  return std::make_shared<LoadedVersion>(LoadedVersion{std::move(project.files), options.unknown_leaves,
                                                       std::move(loaded.library), std::move(problems)});
}

void write_files(ByteWriter& out, const std::vector<SourceFile>& files) {
  out.number(files.size());
  for (const SourceFile& file : files) {
    out.text(file.path);
    out.text(file.bytes);
  }
}

std::vector<SourceFile> read_files(ByteReader& in) {
  std::vector<SourceFile> files(in.count(2));
  for (SourceFile& file : files) {
    file.path = in.text();
    file.bytes = in.text();
  }
  return files;
}

}  // namespace

LoadError::LoadError(std::vector<Problem> found)
    : runtime_error(errors_as_text(found)), problems(std::move(found)) {}

Engine::Engine(const EngineOptions& options)
    : shared_(std::make_shared<Shared>(options, load_options_of(options))) {
  if (!options.log) shared_->options.log = log_to_standard_error;
  reload();
}

Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

bool Engine::reload() {
  const EngineOptions& options = shared_->options;
  ProjectOnDisk project = read_project({options.trees, options.scripts}, shared_->load.limits);
  if (shared_->live && !has_errors(project.diagnostics) &&
      version_hash(project.files, shared_->load) == version())
    return false;
  std::shared_ptr<const LoadedVersion> next = load_version(std::move(project), shared_->load);

  std::set<std::string> missing;
  for (const LocalWorld* world : shared_->worlds) {
    for (std::string& tree : world->world().trees_in_use()) missing.insert(std::move(tree));
  }
  for (const std::string& tree : tree_names(*next->library)) missing.erase(tree);
  // A restored world may be running a tree that went long ago. That must not stop every reload.
  const std::vector<std::string> before = shared_->live ? trees() : std::vector<std::string>();
  std::vector<Problem> problems;
  for (const std::string& tree : missing) {
    if (!std::binary_search(before.begin(), before.end(), tree)) continue;
    add_problems(
        problems,
        {{Severity::kError, {options.trees}, "", "", "the tree '" + tree + "' is gone, but agents run it"}});
  }
  if (!problems.empty()) throw LoadError(std::move(problems));
  shared_->live = std::move(next);
  return true;
}

const std::string& Engine::version() const { return version_of(*shared_->live->library); }
const std::vector<Problem>& Engine::warnings() const { return shared_->live->warnings; }
std::vector<std::string> Engine::trees() const { return tree_names(*shared_->live->library); }

World Engine::create_world(std::uint64_t seed) {
  auto local =
      std::make_unique<LocalWorld>(shared_, shared_->live, brainyard::World(shared_->live->library, seed));
  return World(
      std::make_unique<World::State>(std::move(local), Options{.max_events = shared_->options.max_events}));
}

std::string Engine::save(const World& world) {
  const auto* local = dynamic_cast<const LocalWorld*>(world.state_->backend.get());
  if (!local || !local->connected) throw std::logic_error("only an engine's open world can be saved");
  if (world.in_flight() > 0) throw std::logic_error("poll before saving, or the last commands would be lost");
  const LoadedVersion& version = *local->version();
  ByteWriter out(kSavedWorld);
  out.number(version.unknown_leaves == UnknownLeaves::kCommand);
  out.text(version.files.trees_folder_name);
  write_files(out, version.files.trees);
  write_files(out, version.files.scripts);
  out.text(save_world(local->world()));
  return out.finish();
}

World Engine::restore(std::string_view saved) {
  ByteReader in(saved, kSavedWorld);
  LoadOptions load = shared_->load;
  load.unknown_leaves = in.number_below(2) == 1 ? UnknownLeaves::kCommand : UnknownLeaves::kError;
  ProjectOnDisk project;
  project.files.trees_folder_name = in.text();
  project.files.trees = read_files(in);
  project.files.scripts = read_files(in);
  const std::string_view snapshot = in.text();
  if (!in.require(in.bytes_left() == 0) || !in.ok()) throw std::invalid_argument(in.problem());

  const std::string hash = version_hash(project.files, load);
  std::shared_ptr<const LoadedVersion> its_own = hash == version() ? shared_->live : nullptr;
  for (const LocalWorld* other : shared_->worlds) {
    if (!its_own && version_of(*other->version()->library) == hash) its_own = other->version();
  }
  if (!its_own) its_own = load_version(std::move(project), load);
  RestoredWorld restored = restore_world(snapshot, its_own->library);
  if (!restored.world) throw std::invalid_argument(restored.error);
  auto local = std::make_unique<LocalWorld>(shared_, std::move(its_own), std::move(*restored.world));
  return World(
      std::make_unique<World::State>(std::move(local), Options{.max_events = shared_->options.max_events}));
}

}  // namespace brainyard::game
