// The release that this program belongs to.
#pragma once

#include <string_view>

namespace brainyard {

// What `brainyard --version` gives after the name: "0.1.0".
std::string_view program_version();

}  // namespace brainyard
