// Checks and saves drafts, and renames and removes files.
#include <algorithm>

#include "base/text/json_fields.hpp"
#include "base/threads/thread_role.hpp"
#include "core/load/decode_text.hpp"
#include "server/admin/history.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/draft.hpp"
#include "server/versions/apply_changes.hpp"
#include "server/versions/releases.hpp"

namespace brainyard::console {
namespace {

void refuse_if_changed(const FileOnDisk& file, std::string_view revision) {
  if (file.revision() == revision) return;
  const char* what = !file.exists              ? "has been removed"
                     : revision == kNoRevision ? "exists already"
                                               : "has been changed by someone else";
  Diagnostics ignored;
  const auto text = file.exists ? decode_text(file.bytes, file.path, ignored) : std::nullopt;
  throw HttpError(409, fmt::format("{} {}", file.path, what),
                  json_object({{"revision", file.exists ? Value::string(file.revision()) : Value()},
                               {"text", text ? Value::string(*text) : Value()}}));
}

// Looks at the files again, as another editor may have written since they were read.
void refuse_if_any_changed(const ConsoleView& view, const std::vector<FileEdit>& edits) {
  for (const FileEdit& edit : edits) {
    refuse_if_changed({view.console.brains, edit.file.kind, edit.file.path}, edit.revision);
    if (edit.target) refuse_if_changed({view.console.brains, edit.file.kind, edit.target->path}, kNoRevision);
  }
}

void refuse_unwritable(const std::vector<FileEdit>& edits) {
  for (const FileEdit& edit : edits) {
    refuse_if_changed(edit.file, edit.revision);
    if (!edit.file.exists && (edit.target || !edit.bytes))
      throw HttpError(404, "there is no file " + edit.file.path);
    if (edit.target) refuse_if_changed(*edit.target, kNoRevision);
    // Some version control systems mark a file so until it is checked out.
    if (edit.file.read_only) throw HttpError(403, edit.file.path + " is read-only");
  }
}

HttpResponse checked_response(const ConsoleView& view, const std::vector<FileEdit>& edits) {
  const BrainOptions& brains = view.console.brains;
  const ProjectOnDisk before = read_project(brains.folders, brains.load.limits);
  const DraftVerdict verdict =
      judge_edits(view, edits, before, project_after(before, changes_of(edits), brains.load.limits));
  return json_response(200, json_object({{"ok", verdict.may_be_saved},
                                         {"problems", problems_json(verdict.problems, brains.folders)}}));
}

// It names the first of the files.
HttpResponse saved_response(const ConsoleView& view, const FileEdit& first, std::string_view outcome,
                            const std::vector<std::string>& left_out, const Diagnostics& problems) {
  const ReleaseStatus status = view.releases.status();
  return json_response(
      200, json_object({{"path", first.result().path},
                        {"revision", first.bytes ? Value::string(revision_of(*first.bytes)) : Value()},
                        {"outcome", outcome},
                        {"left_out", left_out},
                        {"version", outcome == "canary" ? status.history.canary : status.version()},
                        {"problems", problems_json(problems, view.console.brains.folders)}}));
}

HttpResponse save_edits(const ConsoleView& view, const HttpRequest& request,
                        const std::vector<FileEdit>& edits) {
  refuse_unwritable(edits);
  DraftVerdict verdict;
  const auto write = [&](const ProjectOnDisk& before, const ProjectOnDisk& after) {
    verdict = judge_edits(view, edits, before, after);
    if (!verdict.may_be_saved) {
      throw HttpError(
          422, "the draft has errors, so nothing was saved",
          json_object({{"problems", problems_json(verdict.problems, view.console.brains.folders)}}));
    }
    refuse_if_any_changed(view, edits);
    write_edits(edits);
  };
  const SaveResult saved = view.releases.save(
      {changes_of(edits), write, std::string(request.parameter("files")), cause_of(request, "console")});
  if (!saved.release) return saved_response(view, edits.front(), "saved", saved.left_out, verdict.problems);
  if (saved.release->outcome == ReleaseOutcome::kRefused)
    return saved_response(view, edits.front(), "refused", saved.left_out, saved.release->problems);
  return saved_response(view, edits.front(),
                        view.releases.status().history.canary.empty() ? "live" : "canary", saved.left_out,
                        verdict.problems);
}

}  // namespace

HttpResponse answer_check(const ConsoleView& view, const HttpRequest& request) {
  const std::vector<FileEdit> edits = {{.file = {view, request}, .bytes = text_in_body(request)}};
  set_thread_role("editor", ThreadRole::kBulk);
  const std::lock_guard turn(view.console.editing);
  return checked_response(view, edits);
}

HttpResponse answer_save(const ConsoleView& view, const HttpRequest& request) {
  const std::string revision = text_parameter(request, "revision");
  const std::string text = text_in_body(request);
  set_thread_role("editor", ThreadRole::kBulk);
  const std::lock_guard turn(view.console.editing);
  FileEdit edit{{view, request}, revision};
  refuse_if_changed(edit.file, revision);
  const bool unchanged = text == edit.file.text() && edit.file.exists;
  edit.bytes = unchanged ? edit.file.bytes : encode_like(edit.file.bytes, text);
  if (!unchanged) return save_edits(view, request, {edit});
  return saved_response(view, edit, "unchanged",
                        view.releases.left_out(view.releases.files_of("files").files), {});
}

HttpResponse answer_change(const ConsoleView& view, const HttpRequest& request) {
  const bool only_checks = switch_parameter(request, "check");
  set_thread_role("editor", ThreadRole::kBulk);
  const std::lock_guard turn(view.console.editing);
  const std::vector<FileEdit> edits = edits_in_body(view, request);
  if (edits.empty()) throw UsageError("the body must list at least one of 'changes'");
  if (std::ranges::any_of(edits, [](const FileEdit& edit) { return edit.revision.empty(); }))
    throw UsageError("each change needs the 'revision' that it started from");
  if (!only_checks) return save_edits(view, request, edits);
  refuse_unwritable(edits);
  return checked_response(view, edits);
}

}  // namespace brainyard::console
