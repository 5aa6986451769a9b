// Puts a debugger on a hosted world, and takes it off again once nobody looks through it.
#pragma once

#include "core/debug/world_debugger.hpp"
#include "server/admin/routes.hpp"

namespace brainyard {

class HostedWorld;

// Null if the world has none.
debug::WorldDebugger* find_debugger(const World& world);
debug::WorldDebugger& debugger_of(const AdminView& view, HostedWorld& hosted);

}  // namespace brainyard
