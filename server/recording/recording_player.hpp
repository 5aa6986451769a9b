// Runs a recording's world again, one tick at a time.
#pragma once

#include <optional>
#include <string>

#include "core/engine/world.hpp"
#include "server/recording/recorded_brains.hpp"
#include "server/recording/recording_reader.hpp"

namespace brainyard {

// One thread uses it at a time. It shares nothing with a server.
class RecordingPlayer {
 public:
  // Leaves the world at the file's checkpoint. It and step() throw RecordingError.
  // Players on one thread may share `brains`, which must outlast them.
  RecordingPlayer(const std::string& path, RecordedBrains& brains) : brains_(brains), reader_(path) {
    rewind();
  }

  const RecordingHeading& heading() const { return reader_.heading(); }

  // Runs the next tick. False, with nothing changed, at the end of what is whole in the file.
  bool step();
  // Back to the checkpoint, as a new World that traces nobody. Versions stay loaded, so it is cheap.
  void rewind();

  // Trace and inspect it freely. world().library() is the version of the last tick.
  World& world() { return *world_; }
  // These are of the last step.
  const TickInput& input() const { return reader_.input(); }
  const TickOutput& output() const { return output_; }
  // Whether its commands and errors are those that the server gave.
  bool matches() const;
  TickOutput recorded_output() const { return reader_.recorded_output(); }

  // From the next step on, the world runs the substitutes of `brains`, and takes them up as in a reload.
  void substitute();
  // Carries on with a world that another player has brought to this file's checkpoint.
  void continue_with(World world);

 private:
  void follow_version();

  RecordedBrains& brains_;
  RecordingReader reader_;
  std::optional<World> world_;
  bool substituted_ = false;
  std::string adopted_;        // The hash, as recorded, of the version that the world runs.
  mutable TickOutput output_;  // matches() lends it another version's name.
};

}  // namespace brainyard
