#include <stdexcept>

#include "core/engine/snapshot.hpp"
#include "tests/support/game.hpp"

namespace brainyard::test {

void Game::restart() {
  RestoredWorld restored = restore_world(save_world(world_), world_.library());
  if (!restored.world) throw std::runtime_error("the world was not restored: " + restored.error);
  world_ = std::move(*restored.world);
}

}  // namespace brainyard::test
