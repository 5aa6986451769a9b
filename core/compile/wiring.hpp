// Gives a program's nodes their points, and works out where every step leads.
#pragma once

#include <vector>

#include "core/engine/program.hpp"

namespace brainyard {

// `rouses` says, by node, which entries must keep an agent awake.
void wire_points(Program& program, const std::vector<bool>& rouses);

// The entries of the repeatable nodes that a fresh start can meet before any other, in order. Empty if the
// tree cannot finish by way of those alone.
std::vector<PointIndex> find_opening_tests(const Program& program, const std::vector<bool>& repeatable);

// For Program::hot_lines, once it is wired.
std::vector<const void*> find_hot_lines(const Program& program);

}  // namespace brainyard
