// Runs a recording's world again, one tick at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/engine/world.hpp"
#include "core/load/project.hpp"
#include "server/recording/recording.hpp"

namespace brainyard {

class RecordedBrains;

// One thread uses it at a time. It has libraries and a Worker of its own, and shares nothing with a server.
class RecordingPlayer {
 public:
  // Leaves the world at the file's checkpoint. It and step() throw RecordingError.
  explicit RecordingPlayer(const std::string& path);
  // Players on one thread may share `brains`, which must outlast them.
  RecordingPlayer(const std::string& path, RecordedBrains& brains);
  ~RecordingPlayer();

  const RecordingHeading& heading() const;

  // Runs the next tick. False, with nothing changed, at the end of what is whole in the file.
  bool step();
  // Back to the checkpoint, as a new World that traces nobody. Versions stay loaded, so it is cheap.
  void rewind();

  // Trace and inspect it freely. world().library() is the version of the last tick.
  World& world();
  // The sources of that version.
  const ProjectFiles& files() const;
  // These are of the last step.
  const TickInput& input() const;
  const TickOutput& output() const;
  // Whether its commands and errors are those that the server gave.
  bool matches() const;
  // What the server gave: as much of an output as a reply holds.
  TickOutput recorded_output() const;

  // From the next step on, the world runs the substitutes of `brains`, and takes them up as in a reload.
  void substitute();
  // Carries on with a world that another player has brought to this file's checkpoint.
  void continue_with(World world);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace brainyard
