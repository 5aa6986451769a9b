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

// A world as it was between two ticks. Making one is little more than copying its columns, and the far slower
// work of saving it can then be done on any thread while the world ticks on.
class FrozenWorld {
 public:
  struct Parts;

  explicit FrozenWorld(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

  // What save_world would have given.
  std::string save() const;
  // About how much memory it holds.
  std::size_t bytes() const;

 private:
  std::shared_ptr<const Parts> parts_;
};

FrozenWorld freeze_world(const World& world);
// The column memory that freezing it would take.
std::size_t column_bytes_of(const World& world);

struct RestoredWorld {
  std::optional<World> world;
  std::string error;  // Why there is no world.
};

// `library` must be the version that the world was saved under: World::library() at that time.
RestoredWorld restore_world(std::string_view bytes, std::shared_ptr<const Library> library);

}  // namespace brainyard
