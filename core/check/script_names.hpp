// Checks the names that scripts give as literals, as those of trees are checked.
#pragma once

#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/check/expression_checker.hpp"
#include "core/compile/script_mention.hpp"

namespace brainyard {

// What the checks of trees must allow for.
struct ScriptNames {
  bool may_read(const std::string& key) const { return read_any_key || read.contains(key); }

  std::set<std::string> written;
  std::set<std::string> read;
  // By a name that is computed.
  bool write_any_key = false;
  bool read_any_key = false;
  bool send_any_event = false;
  bool take_any_event = false;
};

ScriptNames check_scripts(std::span<const ScriptMention> mentions,
                          const std::vector<const NodeSource*>& nodes, ProjectNames& names,
                          Diagnostics& diagnostics);

// A literal's name; or for `args.x`, each text that a scripted node gives as `x`, with that node.
std::vector<std::pair<std::string, UseSite>> names_meant(const ScriptMention& mention,
                                                         const std::vector<const NodeSource*>& nodes);

}  // namespace brainyard
