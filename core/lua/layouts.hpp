// Where the C++ compiler has put each member of the structs that Lua also reads. runtime/host.lua compares
// its own declarations with these, and refuses to start if they differ.
#pragma once

#include <cstddef>
#include <span>

namespace brainyard::lua {

struct Placement {
  const char* type;    // As Lua declares it.
  const char* member;  // Null for the whole struct.
  std::size_t offset;
  std::size_t size;
};

std::span<const Placement> shared_layouts();

}  // namespace brainyard::lua
