// The project's own files and nodes, as seeds and as a version for fuzzed input to run against.
#pragma once

#include <memory>

#include "core/library/load_library.hpp"
#include "tests/fuzz/target.hpp"

namespace brainyard::fuzz {

// With limits low enough that an input which runs into one is still quick.
LoadOptions small_options();

// Paths start from the checkout.
std::string checkout_file(std::string_view path);
// In order of their paths, which start from `folder`.
std::vector<SourceFile> checkout_files(std::string_view folder, std::string_view suffix);
// The manual's fenced blocks in that language.
Seeds manual_blocks(std::string_view language);
// The example scripts, and the Lua in the manual.
Seeds script_seeds();

// A tree file around one such node, with its arguments, inputs, outputs and children filled in.
std::string tree_around(const NodeSpec& spec);

// trees/ and scripts/, and a tree named "node/NAME" around each built-in node that can stand alone.
const std::shared_ptr<const Library>& example_library();

}  // namespace brainyard::fuzz
