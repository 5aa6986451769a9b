// Finds out quickly whether a column of values is all numbers, booleans and nulls.
#pragma once

#include "core/value/value.hpp"

namespace brainyard {

// Whether any of the values refers to memory, and so cannot be copied or dropped as plain bits.
bool holds_box(const Value* values, std::size_t count);

}  // namespace brainyard
