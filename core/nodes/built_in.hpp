// The nodes that every version has.
#pragma once

#include <span>

namespace brainyard {

struct NodeKind;
struct NodeSpec;

std::span<const NodeKind> built_in_kinds();
std::span<const NodeSpec* const> built_in_specs();

}  // namespace brainyard
