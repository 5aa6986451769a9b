#include "base/settings/program_version.hpp"

namespace brainyard {

std::string_view program_version() { return BRAINYARD_VERSION; }

}  // namespace brainyard
