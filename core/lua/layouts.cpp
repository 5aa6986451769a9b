#include "core/lua/layouts.hpp"

#include "core/lua/context.hpp"
#include "core/lua/pattern.hpp"

namespace brainyard::lua {

// NOLINTBEGIN(bugprone-sizeof-expression): some members are pointers.
#define BRAINYARD_MEMBER(name, Type, member) \
  Placement { name, #member, offsetof(Type, member), sizeof(Type::member) }

std::span<const Placement> shared_layouts() {
  static constexpr Placement kLayouts[] = {
      {"frame", nullptr, 0, sizeof(Frame)},
      BRAINYARD_MEMBER("frame", Frame, vars),
      BRAINYARD_MEMBER("frame", Frame, inputs),
      BRAINYARD_MEMBER("frame", Frame, entity_columns),
      BRAINYARD_MEMBER("frame", Frame, entity_shortcuts),
      BRAINYARD_MEMBER("frame", Frame, numbers),
      BRAINYARD_MEMBER("frame", Frame, rows),
      BRAINYARD_MEMBER("frame", Frame, commands_sent),
      BRAINYARD_MEMBER("frame", Frame, now),
      BRAINYARD_MEMBER("frame", Frame, tick),
      BRAINYARD_MEMBER("frame", Frame, length),
      BRAINYARD_MEMBER("frame", Frame, entity_shift),
      BRAINYARD_MEMBER("frame", Frame, count),
      BRAINYARD_MEMBER("frame", Frame, next),
      BRAINYARD_MEMBER("frame", Frame, row),
      BRAINYARD_MEMBER("frame", Frame, child_outcome),
      BRAINYARD_MEMBER("frame", Frame, staged_count),
      BRAINYARD_MEMBER("frame", Frame, fields),
      BRAINYARD_MEMBER("frame", Frame, outcomes),
      BRAINYARD_MEMBER("frame", Frame, staged_actions),
      BRAINYARD_MEMBER("frame", Frame, staged_rows),
      {"shortcut", nullptr, 0, sizeof(Entities::Shortcut)},
      BRAINYARD_MEMBER("shortcut", Entities::Shortcut, id),
      BRAINYARD_MEMBER("shortcut", Entities::Shortcut, place),
      {"match", nullptr, 0, sizeof(Match)},
      BRAINYARD_MEMBER("match", Match, steps),
      BRAINYARD_MEMBER("match", Match, error),
      BRAINYARD_MEMBER("match", Match, capture_count),
      BRAINYARD_MEMBER("match", Match, whole),
      BRAINYARD_MEMBER("match", Match, captures),
  };
  return kLayouts;
}

#undef BRAINYARD_MEMBER
// NOLINTEND(bugprone-sizeof-expression)

}  // namespace brainyard::lua
