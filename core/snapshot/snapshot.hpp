// A whole world as bytes, and back. The bytes do not depend on memory layout.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/engine/world.hpp"

namespace brainyard {

// Call between ticks.
std::string save_world(const World& world);

struct RestoredWorld {
  std::optional<World> world;
  std::string error;  // Why there is no world.
};

// `library` must be the version that the world was saved under: World::library() at that time.
RestoredWorld restore_world(std::string_view bytes, std::shared_ptr<const Library> library);

}  // namespace brainyard
