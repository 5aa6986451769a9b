#pragma once

#include <cstddef>

// How often this program has called operator new.
inline std::size_t allocations = 0;
