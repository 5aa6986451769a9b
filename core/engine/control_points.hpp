// The engine's own points, which the compiler puts around a tree's nodes.
#pragma once

#include "core/engine/behavior.hpp"

namespace brainyard::control {

// The ends of an agent's tick.
const Behavior* finish();   // It starts afresh next tick.
const Behavior* stop();     // It stays awake, and its cursor stays.
const Behavior* suspend();  // It sleeps, if its running nodes allow.

// After the kTickStart hooks: sends each agent to its cursor.
const Behavior* dispatch();

// These go on to the point in Point::child.
const Behavior* pass_on();  // Keeps a node's failures apart from its successes, where both lead one way.
const Behavior* unset_outputs();
const Behavior* log_result();  // For a `debug` node; the signal gives the result.

}  // namespace brainyard::control
