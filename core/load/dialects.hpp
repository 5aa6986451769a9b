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
// Reads a node's position, id and name, where `place` stands in for a missing id. False, with the error
// reported, if it is no object or lies too deep.
bool begin_node(const Json& json, std::string_view name_field, std::int64_t place, std::size_t level,
                const ReadContext& context, WrittenNode& node);
WrittenNode read_nested_root(const Json& root, const ReadContext& context);
Overrides read_overrides(const Json& member, const ReadContext& context);
bool is_task_type(std::string_view type);
WrittenNode read_task_root(const Json& root, const ReadContext& context);
bool is_classic(const Json& document);
std::vector<WrittenTree> read_classic_trees(const Json& document, const ReadContext& context);

}  // namespace brainyard
