// Reads behavior3editor's lists of node definitions: *.b3-setting, and the older node-config.json.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/load/json.hpp"
#include "core/load/node_spec.hpp"
#include "core/load/reporter.hpp"

namespace brainyard {

enum class CommandMode : std::uint8_t { kSend, kAwait };

struct Declaration {
  NodeSpec spec;  // Takes children only if the entry says so; many lists do not.
  std::optional<CommandMode> command;
  std::string folder;  // Of its file, with a final "/"; empty at the top of the trees folder, or beside it.
  bool in_game_file = false;
};

// The words that such a file uses: "Action", "float", "await".
std::string_view category_word(Category category);
std::string_view type_word(ArgType type);
std::string_view command_word(CommandMode mode);

// Whether a *.json file's content is such a list.
bool is_node_list(const Json& document);

std::vector<Declaration> read_declarations(const Json& document, std::string_view file, Reporter& reporter);

}  // namespace brainyard
