// What a project's file is, by its name. Extensions match in any letter case.
#pragma once

#include <string_view>

#include "core/load/fields.hpp"

namespace brainyard {

inline bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         equal_ignoring_case(path.substr(path.size() - extension.size()), extension);
}

}  // namespace brainyard
