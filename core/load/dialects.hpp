// Tells the three dialects apart, and reads each into written trees.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/limits.hpp"
#include "core/load/catalog.hpp"
#include "core/load/json.hpp"
#include "core/load/reporter.hpp"
#include "core/load/written_tree.hpp"

namespace brainyard {

// Trees are walked recursively, so no setting raises the limit on levels past this.
constexpr std::uint64_t kMostTreeLevels = 1000;

std::uint64_t level_limit(const Limits& limits);
std::string level_limit_message(const Limits& limits);
// Deep enough for any tree within the limits.
std::size_t json_depth_limit(const Limits& limits);

struct ReadContext {
  std::string name;  // The file's path without its extension.
  std::string file;  // For diagnostics.
  const Catalog& catalog;
  const Limits& limits;
  Reporter& reporter;
};

// Nothing if the document is no tree.
std::optional<Dialect> detect_dialect(const Json& document, const Catalog& catalog);
std::vector<WrittenTree> read_trees(const Json& document, Dialect dialect, const ReadContext& context);

// What those two are made of.
// These two fill in a node that has its position, id and name, and give the children that are left to read.
std::span<const Json> read_nested_node(const Json& json, bool is_root, const ReadContext& context,
                                       WrittenNode& node);
std::span<const Json> read_task_node(const Json& json, const ReadContext& context, WrittenNode& node);
// In the task dialect, a condition with "isTrue": false goes under a Not.
void apply_is_true(WrittenNode& condition, Reporter& reporter);
Overrides read_overrides(const Json& member, const ReadContext& context);
bool is_task_type(std::string_view type);
bool is_classic(const Json& document);
std::vector<WrittenTree> read_classic_trees(const Json& document, const ReadContext& context);

}  // namespace brainyard
