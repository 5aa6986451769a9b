#include "server/admin/history.hpp"

#include <algorithm>

#include "base/text/json_fields.hpp"
#include "core/value/utf8.hpp"
#include "server/admin/parameters.hpp"
#include "server/versions/file_changes.hpp"
#include "server/versions/releases.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kLongestNote = 1000;
constexpr std::size_t kLongestCommit = 200;

std::string short_text(const HttpRequest& request, std::string_view name, std::size_t most) {
  const std::string_view text = request.parameter(name);
  if (text.size() > most || !is_valid_utf8(text))
    throw UsageError(fmt::format("'{}' must be UTF-8, of at most {} bytes", name, most));
  return std::string(text);
}

}  // namespace

ChangeCause cause_of(const HttpRequest& request, std::string_view via) {
  return {std::string(via), request.user, request.peer, short_text(request, "commit", kLongestCommit),
          short_text(request, "note", kLongestNote)};
}

HttpResponse answer_history(const AdminView& view, const HttpRequest& /*request*/) {
  std::vector<ChangeRecord> changes = view.releases.status().history.changes;
  std::ranges::reverse(changes);
  return json_response(200, json_object({{"changes", json_list(changes, change_json)}}));
}

HttpResponse answer_diff(const AdminView& view, const HttpRequest& request) {
  const std::string_view from = request.parameter("from"), to = request.parameter("to");
  const NamedFiles before = view.releases.files_of(from.empty() ? "live" : from);
  const NamedFiles after = view.releases.files_of(to.empty() ? "files" : to);
  std::vector<Value> files;
  for (const FileChange& file : changed_files(before.files, after.files)) {
    files.push_back(json_object({{"path", file.shown_path()},
                                 {"change", !file.before ? "added"
                                            : file.after ? "changed"
                                                         : "removed"},
                                 {"nodes", changed_nodes(file)},
                                 {"lines", changed_lines(file)}}));
  }
  return json_response(200, json_object({{"from", before.hash}, {"to", after.hash}, {"files", files}}));
}

}  // namespace brainyard
