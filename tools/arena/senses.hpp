// Who finds the monsters' targets.
#pragma once

#include <cstdint>

namespace brainyard::arena {

enum class Senses : std::uint8_t {
  kBrains,  // The game sends only positions, health and events, and the trees in arena/ search.
  kGame,    // The game sends `target`, `dist` and `visible` to the tree `monster`, which needs no game file.
};

}  // namespace brainyard::arena
