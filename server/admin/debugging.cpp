#include "server/admin/debugging.hpp"

#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

class DebuggerKeeper final : public WorldObserver {
 public:
  bool after_tick(HostedWorld& hosted, const TickInput& changes, const TickOutput& output) override {
    debug::WorldDebugger* debugger = find_debugger(hosted.world());
    if (debugger && debugger->after_tick(changes, output.report, SteadyClock::now())) return true;
    hosted.world().set_probe(nullptr);
    return false;
  }
};

}  // namespace

debug::WorldDebugger* find_debugger(const World& world) {
  return dynamic_cast<debug::WorldDebugger*>(world.probe().get());
}

debug::WorldDebugger& debugger_of(const AdminView& view, HostedWorld& hosted) {
  World& world = hosted.world();
  if (!find_debugger(world)) {
    auto debugger =
        std::make_shared<debug::WorldDebugger>(world.state(), view.host.setup().threads(), SteadyClock::now);
    hosted.observe(std::make_shared<DebuggerKeeper>());
    world.set_probe(std::move(debugger));
  }
  return *find_debugger(world);
}

}  // namespace brainyard
