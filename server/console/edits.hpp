// The changes to files that a request asks for: new text, a new name, or removal.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/console/project_file.hpp"
#include "server/versions/file_changes.hpp"

namespace brainyard::console {

struct FileEdit {
  FileOnDisk file;
  std::string revision;              // The one that its author saw.
  std::optional<std::string> bytes;  // What it is to hold, in the file's own encoding. Nothing removes it.
  std::optional<FileOnDisk> target;  // Where it is to move.

  const FileOnDisk& result() const { return target ? *target : file; }
};

// A body that is one file's text. These throw a UsageError or an HttpError.
std::string text_in_body(const HttpRequest& request);
// A body of {"changes": [...]}, which docs/reference/admin-api.md describes.
std::vector<FileEdit> edits_in_body(const ConsoleView& view, const HttpRequest& request);

std::vector<FileChange> changes_of(const std::vector<FileEdit>& edits);

// Throws an HttpError that names the first file that could not be changed. Those before it have been.
void write_edits(const std::vector<FileEdit>& edits);

}  // namespace brainyard::console
