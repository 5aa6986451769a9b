#include "server/console/tree_file.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>

#include "core/load/dialects.hpp"
#include "core/load/file_names.hpp"
#include "core/load/tree_index.hpp"
#include "core/nodes/built_in.hpp"
#include "core/value/text.hpp"
#include "server/net/http.hpp"

namespace brainyard::console {
namespace {

constexpr std::size_t kLongestPath = 1024;
constexpr std::size_t kLongestName = 255;

bool has_tree_extension(std::string_view path) {
  return (has_extension(path, ".json") || has_extension(path, ".b3")) && !is_companion_file(path);
}

// Empty for a path that the loader would read.
std::string_view fault_in_path(std::string_view path) {
  const auto is_odd = [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' || letter == '\x7F' || letter == '\\';
  };
  if (!is_valid_utf8(path) || std::any_of(path.begin(), path.end(), is_odd))
    return "must be UTF-8, without control characters or backslashes";
  if (path.size() > kLongestPath) return "is too long";
  if (path.starts_with('/')) return "must start from the trees folder";
  for (std::size_t start = 0; start <= path.size();) {
    const std::string_view name = path.substr(start, path.find('/', start) - start);
    if (name.empty() || name.starts_with('.')) return "may have no name that is empty or starts with a dot";
    if (name.size() > kLongestName) return "has a name that is too long";
    start += name.size() + 1;
  }
  return has_tree_extension(path) ? "" : "must be a tree's, and end in .json or .b3";
}

}  // namespace

std::string locate_tree_file(const std::string& trees_folder, const std::string& path) {
  if (const std::string_view fault = fault_in_path(path); !fault.empty())
    throw HttpError(400, fmt::format("the path {}", fault));
  namespace fs = std::filesystem;
  std::error_code error;
  const std::string root = fs::canonical(trees_folder, error) / "";
  if (error) throw HttpError(500, "the trees folder cannot be opened: " + error.message());

  // What does not exist yet cannot be a link, so it is enough to follow the longest part that does.
  const std::string whole = root + path;
  fs::path known = whole;
  while (known.has_relative_path() && !fs::exists(fs::symlink_status(known, error)))
    known = known.parent_path();
  std::string place = fs::canonical(known, error).string() + whole.substr(known.native().size());
  if (error || !place.starts_with(root) || !has_tree_extension(place))
    throw HttpError(
        403,
        fmt::format("{} is a link, or lies under one, that leads to no tree file in the trees folder", path));
  if (known == whole ? !fs::is_regular_file(known, error) : !fs::is_directory(known, error))
    throw HttpError(400, fmt::format("{} is not an ordinary file in a folder", path));
  return place;
}

std::string revision_of(std::string_view bytes) {
  return fmt::format("{:016x}", XXH64(bytes.data(), bytes.size(), 0));
}

TreeFileContent survey_tree_file(const std::string& path, std::string_view bytes, const Limits& limits) {
  static const Catalog catalog({built_in_specs(), {}});
  Diagnostics ignored;
  const std::optional<Json> document = parse_json(bytes, path, ignored, json_depth_limit(limits));
  TreeFileContent content;
  if (!document) return content;
  if (!is_node_list(*document)) content.dialect = detect_dialect(*document, catalog);
  content.other_json = !content.dialect && !document->items.empty();
  Reporter reporter(ignored);
  const ReadContext context{std::string(without_tree_extension(path)), path, catalog, limits, reporter};
  if (content.dialect) content.trees = read_trees(*document, *content.dialect, context);
  return content;
}

}  // namespace brainyard::console
