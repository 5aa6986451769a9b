// The files of runtime/, which the build compiles into the program.
#pragma once

#include <span>

#include "core/embedded_file.hpp"

namespace brainyard {

std::span<const EmbeddedFile> lua_runtime_files();

}  // namespace brainyard
