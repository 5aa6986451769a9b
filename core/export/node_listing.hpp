// Writes node declarations out for editors, tools and readers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/load/json.hpp"
#include "core/load/settings.hpp"

namespace brainyard {

struct GameFile;

struct ListedNode {
  NodeSpec spec;
  std::optional<CommandMode> command;  // Set for a leaf that the game carries out.
  bool in_game_file = false;
  std::vector<std::string> events;  // The game's, to suggest for an argument that names an event.
};

// By name, without hidden nodes or those that a script or a command replaces. It adds the game file's
// commands, and offers its actions and events to the arguments that name one.
std::vector<ListedNode> list_nodes(std::span<const NodeSpec> specs, std::vector<Declaration> commands,
                                   const GameFile& game);

// What behavior3editor reads as node-config.b3-setting. If `existing` is such a list, all that the team wrote
// in it is kept: commands, nodes that are not in `nodes`, and fields such as "icon". The project's own
// nodes are marked "generated", and go when they are no longer in `nodes`.
Json to_editor_setting(std::span<const ListedNode> nodes, const Json& existing = {});

Json to_node_list(std::span<const ListedNode> nodes);
std::string to_node_reference(std::span<const ListedNode> nodes);  // Markdown.
// JSON Schema, draft 7. With a game file, it also suggests variables.
Json to_tree_schema(std::span<const ListedNode> nodes, const GameFile* game = nullptr);

bool names_event(const ArgSpec& arg);
// "float", "expr[]".
std::string describe_arg_type(const ArgSpec& arg);
Json string_list(std::span<const std::string> strings);

}  // namespace brainyard
