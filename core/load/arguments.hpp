// Checks a node's arguments, inputs and outputs against its declaration.
#pragma once

#include "core/limits.hpp"
#include "core/load/reporter.hpp"
#include "core/load/tree_source.hpp"
#include "core/load/written_tree.hpp"

namespace brainyard {

// Who reads the arguments, which decides how strict the check can be.
enum class Reader : std::uint8_t {
  kBuiltIn,  // What it does not know is dropped.
  kScript,   // Gets what it does not declare as well.
  kGame,     // The same, for a leaf declared as a command.
  kUnknown,  // The declaration is only the editor's, and may be out of date: nothing is an error.
};

struct Signature {
  const NodeSpec& spec;
  Reader reader;
  const NodeSpec* editor_entry = nullptr;  // For its defaults.
};

// Fills in the node's args, input and output.
void bind_fields(NodeFields fields, const Signature& signature, const Limits& limits,
                 const NodeReporter& report, NodeSource& node);

// Drops and reports the names past the `slots` that `owner` has. `side` is "input" or "output".
void drop_spare_slots(std::vector<std::string>& names, std::size_t slots, std::string_view owner,
                      std::string_view side, const NodeReporter& report,
                      Severity severity = Severity::kWarning);

}  // namespace brainyard
