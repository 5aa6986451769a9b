#include "core/load/node_spec.hpp"

namespace brainyard {

std::string_view role_word(Role role) {
  switch (role) {
    case Role::kTest:
      return "test";
    case Role::kSubtree:
      return "subtree";
    case Role::kTransition:
      return "transition";
    case Role::kStateMachine:
    case Role::kState:
    case Role::kOnEnter:
    case Role::kOnExit:
      return "state";
    default:
      return "";
  }
}

}  // namespace brainyard
