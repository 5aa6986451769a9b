// A file that the build compiled into the binary (brainyard_embed in cmake/targets.cmake).
#pragma once

#include <span>
#include <string_view>

namespace brainyard {

struct EmbeddedFile {
  std::string_view path;
  std::string_view content;
};

}  // namespace brainyard
