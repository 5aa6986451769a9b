#include "server/recording/recording_player.hpp"

#include <fmt/core.h>

#include "core/engine/library.hpp"
#include "core/engine/snapshot.hpp"
#include "core/maths/maths.hpp"
#include "proto/codec.hpp"
#include "server/recording/differences.hpp"
#include "server/recording/engine_settings.hpp"

namespace brainyard {

void RecordingPlayer::follow_version() {
  if (adopted_ == reader_.version()) return;
  const std::shared_ptr<const Library> library =
      brains_.load(reader_.files(), heading().settings, substituted_);
  if (!world_->adopt(library)) {
    for (const std::string& tree : world_->trees_in_use()) {
      if (library->find(tree)) continue;
      throw RecordingError(fmt::format("agents run the tree '{}' at tick {}, and version {} lacks it", tree,
                                       world_->tick_number(), library->version));
    }
  }
  adopted_ = reader_.version();
}

void RecordingPlayer::rewind() {
  const std::string checkpoint = reader_.start();
  const maths::UseCLibrary as_recorded(used_c_library_maths(heading().settings));
  RestoredWorld restored =
      restore_world(checkpoint, brains_.load(reader_.files(), heading().settings, false));
  if (!restored.world) throw RecordingError(restored.error);
  if (restored.world->tick_number() != heading().checkpoint_tick ||
      restored.world->time() != heading().checkpoint_time) {
    throw RecordingError("the checkpoint is not the one that the heading names");
  }
  world_ = std::move(restored.world);
  substituted_ = false;
  adopted_ = reader_.version();
  output_ = {};
}

bool RecordingPlayer::step() {
  if (!reader_.next_tick()) return false;
  const maths::UseCLibrary as_recorded(used_c_library_maths(heading().settings));
  follow_version();
  brains_.tick(*world_, reader_.input(), output_);
  return true;
}

void RecordingPlayer::substitute() {
  if (!std::exchange(substituted_, true)) adopted_.clear();
}

void RecordingPlayer::continue_with(World world) {
  world_ = std::move(world);
  adopted_.clear();
}

bool RecordingPlayer::matches() const {
  // Equal bytes mean equal replies. Unequal bytes may too, since another release may encode a reply in
  // another way.
  std::string own_version = std::exchange(output_.version, reader_.version());
  const std::string saved = save_output(output_);
  output_.version = std::move(own_version);
  return saved == reader_.saved_output() || same_outputs(recorded_output(), output_);
}

}  // namespace brainyard
