// A kind of node that a script has defined.
#pragma once

#include <cstdint>
#include <string>

#include "core/load/diagnostic.hpp"
#include "core/load/node_spec.hpp"

namespace brainyard::lua {

struct Definition {
  enum class Form : std::uint8_t { kTask, kNode, kModule, kWatcher };

  Form form = Form::kTask;
  std::uint32_t number = 0;  // Its place in the list of runtime/registry.lua.
  NodeSpec spec;
  std::string place;  // "file:line", from the scripts folder.
  std::string watched_key;
  bool has_recheck = false;
  bool has_abort = false;
  bool is_parallel = false;  // Its children run side by side.
  bool gives_way = false;    // To the built-in node of its name.
};

// `declaration` is what runtime/registry.lua sent, and `source` is the text of the file that it came from.
Definition read_definition(const Value& declaration, std::uint32_t number, std::string_view source,
                           const Position& position, Diagnostics& diagnostics);

}  // namespace brainyard::lua
