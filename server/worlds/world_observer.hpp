// Something that follows a world's ticks, such as a recording or a debugger.
#pragma once

namespace brainyard {

class HostedWorld;
struct TickInput;
struct TickOutput;

// Called on whichever thread has the world, so its time adds to the tick's. It must not throw.
class WorldObserver {
 public:
  virtual ~WorldObserver() = default;

  // The world has already moved to the version that the tick will run under.
  virtual void before_tick(HostedWorld& /*world*/, const TickInput& /*changes*/) {}
  // False ends the observation.
  virtual bool after_tick(HostedWorld& world, const TickInput& changes, const TickOutput& output) = 0;
  // The world is about to leave memory.
  virtual void world_ends(HostedWorld& /*world*/) {}
};

}  // namespace brainyard
