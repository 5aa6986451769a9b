#include "server/console/tree_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/files/files.hpp"
#include "core/load/dialects.hpp"
#include "core/load/tree_index.hpp"
#include "core/nodes/built_in.hpp"
#include "core/value/text.hpp"
#include "server/net/http.hpp"

namespace brainyard::console {
namespace {

constexpr std::size_t kLongestPath = 1024;
constexpr std::size_t kLongestName = 255;

bool has_tree_extension(std::string_view path) {
  return (path.ends_with(".json") || path.ends_with(".b3")) && !is_companion_file(path);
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

std::optional<std::string> resolved(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> real(::realpath(path.c_str(), nullptr), std::free);
  return real ? std::optional<std::string>(real.get()) : std::nullopt;
}

}  // namespace

std::string locate_tree_file(const std::string& trees_folder, const std::string& path) {
  if (const std::string_view fault = fault_in_path(path); !fault.empty())
    throw HttpError(400, fmt::format("the path {}", fault));
  const std::optional<std::string> root = resolved(trees_folder);
  if (!root) throw HttpError(500, "the trees folder cannot be opened: " + last_system_error());
  const std::string inside = root->ends_with('/') ? *root : *root + "/";

  // What does not exist yet can be no link, so it is enough to follow the longest part that does.
  std::string whole = inside + path;
  std::size_t known = whole.size();
  struct stat status {};
  while (known >= inside.size() && ::lstat(whole.substr(0, known).c_str(), &status) != 0)
    known = whole.rfind('/', known - 1);
  if (known < inside.size()) return whole;
  const std::optional<std::string> real = resolved(whole.substr(0, known));
  std::string place = real.value_or("") + whole.substr(known);
  if (!real || !place.starts_with(inside) || !has_tree_extension(place) ||
      ::stat(real->c_str(), &status) != 0)
    throw HttpError(
        403,
        fmt::format("{} is a link, or lies under one, that leads to no tree file in the trees folder", path));
  if (known == whole.size() ? !S_ISREG(status.st_mode) : !S_ISDIR(status.st_mode))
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
