// Lists, reads, checks and saves tree files.
#include <sys/stat.h>

#include <filesystem>
#include <system_error>

#include "base/files/files.hpp"
#include "base/loading/project_nodes.hpp"
#include "base/log/log.hpp"
#include "base/text/json_fields.hpp"
#include "base/threads/thread_role.hpp"
#include "core/engine/library.hpp"
#include "core/export/convert.hpp"
#include "core/game/read_game_file.hpp"
#include "core/load/decode_text.hpp"
#include "core/load/file_names.hpp"
#include "core/load/tree_index.hpp"
#include "server/admin/history.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/draft.hpp"
#include "server/console/tree_file.hpp"
#include "server/versions/file_changes.hpp"
#include "server/versions/releases.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard::console {
namespace {

constexpr std::string_view kNoRevision = "new";

const std::string& trees_folder(const ConsoleView& view) { return view.console.brains.folders.trees; }

Value listed_problems(const ConsoleView& view, const Diagnostics& problems) {
  std::string_view folder = trees_folder(view);
  while (folder.size() > 1 && folder.ends_with('/')) folder.remove_suffix(1);
  return problems_json(problems, folder);
}

Value dialect_json(std::optional<Dialect> dialect) {
  constexpr std::string_view kDialects[] = {"nested", "task", "classic"};
  return dialect ? Value::string(kDialects[static_cast<std::size_t>(*dialect)]) : Value();
}

std::string subtree_path(const ProjectFiles& project, const std::vector<std::string>& workspaces,
                         const std::string& path) {
  const std::string_view workspace = workspace_of(path, workspaces);
  return workspace == "../" ? project.trees_folder_name + "/" + path : path.substr(workspace.size());
}

// Null for JSON that is no tree.
Value listed_file(const SourceFile& file, const Limits& limits) {
  const TreeFileContent content = survey_tree_file(file.path, file.bytes, limits);
  if (content.other_json) return {};
  std::vector<std::string> names;
  names.reserve(content.trees.size());
  for (const WrittenTree& tree : content.trees) names.push_back(tree.name);
  const WrittenTree none;
  const WrittenTree& first = content.trees.empty() ? none : content.trees.front();
  return json_object({{"path", file.path},
                      {"dialect", dialect_json(content.dialect)},
                      {"trees", names},
                      {"desc", first.desc},
                      {"input", first.input},
                      {"output", first.output},
                      {"bytes", file.bytes.size()},
                      {"revision", revision_of(file.bytes)}});
}

// The request's `path`, as it is on disk now.
struct FileOnDisk {
  FileOnDisk(const ConsoleView& view, const HttpRequest& request)
      : path(text_parameter(request, "path")), place(locate_tree_file(trees_folder(view), path)) {
    struct stat status {};
    exists = ::stat(place.c_str(), &status) == 0;
    if (!exists) return;
    read_only = (status.st_mode & 0222) == 0;
    const Limits& limits = view.console.brains.load.limits;
    FileContent content = read_file(place, limits.file_bytes);
    if (!content.error.empty()) throw HttpError(422, path + " " + content.error);
    bytes = std::move(content.bytes);
    const TreeFileContent survey = survey_tree_file(path, bytes, limits);
    if (survey.other_json) throw HttpError(403, path + " holds something other than a tree");
    dialect = survey.dialect;
  }

  std::string revision() const { return exists ? revision_of(bytes) : std::string(kNoRevision); }
  std::string text() const {
    Diagnostics problems;
    std::optional<std::string> decoded = decode_text(bytes, path, problems);
    if (!decoded) throw HttpError(422, to_string(problems.front()));
    return std::move(*decoded);
  }

  std::string path;
  std::string place;
  bool exists = false;
  bool read_only = false;
  std::string bytes;
  std::optional<Dialect> dialect;
};

std::string draft_text(const HttpRequest& request) {
  if (!is_valid_utf8(request.body) || request.body.find('\0') != std::string::npos)
    throw UsageError("the body must be the file's text, in UTF-8");
  Diagnostics none;
  return decode_text(request.body, "", none).value_or("");
}

std::vector<ListedNode> nodes_on_disk(const ConsoleView& view) {
  LoadOptions options = view.console.brains.load;
  options.workers = 1;
  try {
    return project_nodes(read_project(view.console.brains.folders, options.limits), options);
  } catch (const std::runtime_error&) {
    // A broken script must not empty the palette.
    return project_nodes({*view.host.deployment()->live->library->files}, options);
  }
}

std::optional<HttpResponse> refuse_if_changed(const FileOnDisk& file, std::string_view revision) {
  if (file.revision() == revision) return std::nullopt;
  const char* what = !file.exists              ? "has been removed"
                     : revision == kNoRevision ? "exists already"
                                               : "has been changed by someone else";
  Diagnostics ignored;
  const auto text = file.exists ? decode_text(file.bytes, file.path, ignored) : std::nullopt;
  return json_response(409, json_object({{"error", fmt::format("{} {}", file.path, what)},
                                         {"revision", file.exists ? Value::string(file.revision()) : Value()},
                                         {"text", text ? Value::string(*text) : Value()}}));
}

// The files on disk that are not as in the newest version.
std::vector<std::string> left_out(const ConsoleView& view) {
  const std::shared_ptr<const Library> newest = view.host.deployment()->newest()->library;
  std::vector<std::string> paths;
  for (const FileChange& file : changed_files(*newest->files, view.releases.files_of("files").files))
    paths.push_back(file.shown_path());
  return paths;
}

HttpResponse saved_response(const ConsoleView& view, const FileOnDisk& file, std::string_view bytes,
                            std::string_view outcome, const Diagnostics& problems) {
  const ReleaseStatus status = view.releases.status();
  return json_response(
      200, json_object({{"path", file.path},
                        {"revision", revision_of(bytes)},
                        {"outcome", outcome},
                        {"left_out", left_out(view)},
                        {"version", outcome == "canary" ? status.history.canary : status.version()},
                        {"problems", listed_problems(view, problems)}}));
}

}  // namespace

HttpResponse answer_nodes(const ConsoleView& view, const HttpRequest& /*request*/) {
  const std::lock_guard turn(view.console.editing);
  return json_response(200, json_object({{"nodes", to_node_list(nodes_on_disk(view)).to_value()}}));
}

HttpResponse answer_files(const ConsoleView& view, const HttpRequest& request) {
  const Limits& limits = view.console.brains.load.limits;
  const ProjectOnDisk project = read_project(view.console.brains.folders, limits, LineEnds::kAsWritten);
  std::vector<std::string> workspaces;
  for (const SourceFile& file : project.files.trees) {
    if (has_extension(file.path, ".b3-workspace")) workspaces.emplace_back(folder_of(file.path));
  }
  const std::lock_guard turn(view.console.listing);
  const std::map<std::string, Value> before = std::exchange(view.console.listed_files, {});
  std::vector<Value> files;
  for (const SourceFile& file : project.files.trees) {
    if (is_game_file(file)) continue;
    try {
      locate_tree_file(trees_folder(view), file.path);
    } catch (const HttpError&) {
      continue;
    }
    const std::string key = revision_of(file.bytes) + file.path;
    const auto known = before.find(key);
    const Value& listed = view.console.listed_files[key] =
        known != before.end() ? known->second : listed_file(file, limits);
    if (listed.is_null()) continue;
    files.push_back(listed.with_field(Value::string("subtree_path"),
                                      Value::string(subtree_path(project.files, workspaces, file.path))));
  }
  return json_response(
      200,
      json_object({{"project", revision_of(std::filesystem::weakly_canonical(trees_folder(view)).string())},
                   {"may_write", may_write(request, view.credentials)},
                   {"files", files}}));
}

HttpResponse answer_file(const ConsoleView& view, const HttpRequest& request) {
  const FileOnDisk file(view, request);
  if (!file.exists) return error_response(404, fmt::format("there is no file {}", file.path));
  if (switch_parameter(request, "raw"))
    return {200, "application/octet-stream", file.bytes, fmt::format("ETag: \"{}\"\r\n", file.revision())};
  const std::string text = file.text();
  return json_response(200, json_object({{"path", file.path},
                                         {"revision", file.revision()},
                                         {"dialect", dialect_json(file.dialect)},
                                         {"encoding", encoding_name(file.bytes)},
                                         {"bom", has_byte_order_mark(file.bytes)},
                                         {"read_only", file.read_only},
                                         {"text", text}}));
}

HttpResponse answer_check(const ConsoleView& view, const HttpRequest& request) {
  const FileOnDisk file(view, request);
  const std::string text = draft_text(request);
  set_thread_role("editor", ThreadRole::kBulk);
  const std::lock_guard turn(view.console.editing);
  const DraftVerdict verdict = judge_draft(view, {file.path, text});
  return json_response(200, json_object({{"ok", verdict.may_be_saved},
                                         {"problems", listed_problems(view, verdict.problems)}}));
}

HttpResponse answer_convert(const ConsoleView& view, const HttpRequest& request) {
  const SourceFile draft{text_parameter(request, "path"), draft_text(request)};
  const std::lock_guard turn(view.console.editing);
  const std::vector<ListedNode> nodes = nodes_on_disk(view);
  std::vector<const NodeSpec*> built_in, own;
  for (const ListedNode& node : nodes)
    (node.spec.scripted || node.command ? own : built_in).push_back(&node.spec);
  Diagnostics problems;
  const ConvertOptions options{Subtrees::kInPlace, std::string(request.parameter("tree")),
                               view.console.brains.load.limits};
  const std::vector<SourceFile> converted = convert_to_nested(draft, {built_in, own}, options, problems);
  return json_response(
      200, json_object({{"text", converted.empty() ? Value() : Value::string(converted.front().bytes)},
                        {"problems", problems_json(problems, "")}}));
}

HttpResponse answer_save(const ConsoleView& view, const HttpRequest& request) {
  const std::string revision = text_parameter(request, "revision");
  const std::string text = draft_text(request);
  set_thread_role("editor", ThreadRole::kBulk);
  const std::lock_guard turn(view.console.editing);
  const FileOnDisk file(view, request);
  if (const auto refusal = refuse_if_changed(file, revision)) return *refusal;
  const std::string old_text = file.text();
  if (file.exists && text == old_text) return saved_response(view, file, file.bytes, "unchanged", {});
  // Some version control systems mark a file so until it is checked out.
  if (file.read_only) return error_response(403, file.path + " is read-only");

  const std::string bytes = encode_like(file.bytes, text);
  const DraftVerdict verdict = judge_draft(view, {file.path, bytes});
  if (!verdict.may_be_saved) {
    return json_response(422, json_object({{"error", "the draft has errors, so nothing was saved"},
                                           {"problems", listed_problems(view, verdict.problems)}}));
  }
  // Judging takes a while, in which another editor may have written.
  const FileOnDisk latest(view, request);
  if (const auto refusal = refuse_if_changed(latest, revision)) return *refusal;
  const auto write = [&] {
    write_file_atomically(latest.place, bytes);
    log_info("the console saved {}", file.path);
  };
  ReleaseResult result;
  try {
    result = view.releases.save(
        {{file.path, bytes}, write, std::string(request.parameter("files")), cause_of(request, "console")});
  } catch (const FilesChanged& error) {
    return error_response(409, error.what());
  } catch (const std::system_error& error) {
    return error_response(500, fmt::format("{} cannot be written: {}", file.path, error.code().message()));
  }
  if (result.outcome == ReleaseOutcome::kRefused)
    return saved_response(view, file, bytes, "refused", result.problems);
  return saved_response(view, file, bytes, view.releases.status().history.canary.empty() ? "live" : "canary",
                        verdict.problems);
}

}  // namespace brainyard::console
