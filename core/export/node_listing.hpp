// Writes node declarations out for editors, tools and readers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/load/json.hpp"
#include "core/load/settings.hpp"

namespace brainyard {

struct ListedNode {
  NodeSpec spec;
  std::optional<CommandMode> command;  // Set for a leaf that a setting file hands to the game.
};

// By name, without hidden nodes or those that a script or a command replaces.
std::vector<ListedNode> list_nodes(std::span<const NodeSpec> specs, std::span<const Declaration> commands);

// What behavior3editor reads as node-config.b3-setting. If `existing` is such a list, all that the team wrote
// in it is kept: commands, nodes that are not in `nodes`, and fields such as "icon".
Json to_editor_setting(std::span<const ListedNode> nodes, const Json& existing = {});

Json to_node_list(std::span<const ListedNode> nodes);
std::string to_node_reference(std::span<const ListedNode> nodes);  // Markdown.
Json to_tree_schema(std::span<const ListedNode> nodes);            // JSON Schema, draft 7.

// "float", "expr[]".
std::string describe_arg_type(const ArgSpec& arg);
Json string_list(std::span<const std::string> strings);

}  // namespace brainyard
