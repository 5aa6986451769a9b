// Short ways to write values and trees in a test. A slip throws std::invalid_argument.
#pragma once

#include <string>
#include <string_view>

#include "core/value/value.hpp"

namespace brainyard::test {

// JSON, in which keys may be bare and strings may take single quotes: {set: [{agent: 1, vars: {a: 'x'}}]}
Value value_of(std::string_view text);

// A tree file in the nested dialect, with ids counted depth first. A node is a name followed by any of
// {args}, (inputs -> outputs) and [children], in that order. A name in lower case is a Command with that
// action, awaited if "!" follows it, and "_" is an unused slot:
//   Sequence[find!(-> target), Check{value: 'hp > 5'}, Repeat{count: 2}[hit(target)]]
std::string tree_file(std::string_view notation);

}  // namespace brainyard::test
