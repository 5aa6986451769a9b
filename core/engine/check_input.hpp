// Holds what a game sends in a tick to its game file.
#pragma once

#include <memory>

#include "core/engine/tick_input.hpp"
#include "core/engine/tick_output.hpp"

namespace brainyard {

struct Library;

// Reports each value of the wrong type, and counts what is undeclared. If any is wrong, it gives a copy of
// the input without those. The library must have a game file.
std::unique_ptr<TickInput> without_bad_values(const TickInput& input, const Library& library,
                                              TickReport& report);

// The list as a map with the keys 1 to n if the variable is declared a map, since Lua writes both alike.
// Otherwise the list itself.
Value as_declared(const Library& library, std::string_view key, Value list);

}  // namespace brainyard
