#include "server/console/edits.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <set>
#include <system_error>

#include "base/files/files.hpp"
#include "base/log/log.hpp"
#include "base/settings/settings.hpp"
#include "core/load/decode_text.hpp"
#include "core/load/strict_fields.hpp"
#include "core/value/utf8.hpp"

namespace brainyard::console {
namespace {

constexpr std::size_t kMostEdits = 500;

std::string checked_text(std::string_view text, std::string_view what) {
  if (!is_valid_utf8(text) || text.find('\0') != std::string::npos)
    throw UsageError(fmt::format("{} must be the file's text, in UTF-8", what));
  Diagnostics none;
  return decode_text(text, "", none).value_or("");
}

FileEdit read_edit(const BrainOptions& brains, const StrictFields& body, const Json& json) {
  body.allow_only(json, "a change", {"kind", "path", "revision", "text", "to", "remove"});
  const FileKind kind = kind_named(body.text(json["kind"]));
  FileEdit edit{{brains, kind, body.text(body.required(json, "path"))}, body.text(json["revision"])};
  const bool writes = !json["text"].is_null(), moves = !json["to"].is_null();
  const bool removes = json["remove"].scalar.is_bool() && json["remove"].scalar.is_true();
  if (removes == (writes || moves))
    body.refuse(json, R"(a change takes 'text', 'to' or both, or else "remove": true)");
  if (edit.file.is_link && (moves || removes))
    throw HttpError(403, edit.file.path + " is a link, so it can be neither renamed nor removed here");
  if (moves) edit.target.emplace(brains, kind, body.text(json["to"]));
  if (writes) {
    edit.file.text();  // Throws for an unknown encoding, which could not be kept.
    edit.bytes = encode_like(edit.file.bytes, checked_text(body.text(json["text"]), "'text'"));
  } else if (moves) {
    edit.bytes = edit.file.bytes;
  }
  return edit;
}

void write_edit(const FileEdit& edit) {
  namespace fs = std::filesystem;
  if (!edit.bytes) {
    fs::remove(edit.file.place);
    return log_info("the console removed {}", edit.file.path);
  }
  if (edit.target) {
    fs::create_directories(fs::path(edit.target->place).parent_path());
    fs::rename(edit.file.place, edit.target->place);
    log_info("the console renamed {} to {}", edit.file.path, edit.target->path);
  }
  if (edit.file.exists && edit.bytes == edit.file.bytes) return;
  write_file_atomically(edit.result().place, *edit.bytes);
  log_info("the console saved {}", edit.result().path);
}

}  // namespace

std::string text_in_body(const HttpRequest& request) { return checked_text(request.body, "the body"); }

std::vector<FileEdit> edits_in_body(const ConsoleView& view, const HttpRequest& request) {
  std::vector<FileEdit> edits;
  std::set<std::string> places;
  try {
    const StrictFields body("body", request.body.empty() ? "{}" : std::string_view(request.body));
    body.allow_only(body.root(), "the body", {"changes"});
    for (const Json& json : StrictFields::list(body.root()["changes"])) {
      if (edits.size() == kMostEdits)
        body.refuse(json, fmt::format("there may be {} changes at most", kMostEdits));
      const FileEdit& edit = edits.emplace_back(read_edit(view.console.brains, body, json));
      if (!places.insert(edit.file.place).second ||
          (edit.target && !places.insert(edit.target->place).second))
        body.refuse(json, edit.result().path + " is named twice");
    }
  } catch (const FieldError& error) {
    throw UsageError(error.what());
  }
  return edits;
}

std::vector<FileChange> changes_of(const std::vector<FileEdit>& edits) {
  std::vector<FileChange> changes;
  for (const FileEdit& edit : edits) {
    const bool is_script = edit.file.kind == FileKind::kScript;
    if (edit.target) changes.push_back({.is_script = is_script, .path = edit.file.path});
    changes.push_back({.is_script = is_script, .path = edit.result().path, .after = edit.bytes});
  }
  return changes;
}

void write_edits(const std::vector<FileEdit>& edits) {
  for (const FileEdit& edit : edits) {
    try {
      write_edit(edit);
    } catch (const std::system_error& error) {
      throw HttpError(500,
                      fmt::format("{} cannot be written: {}", edit.result().path, error.code().message()));
    }
  }
}

}  // namespace brainyard::console
