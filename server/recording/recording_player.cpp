#include "server/recording/recording_player.hpp"

#include <fmt/core.h>

#include "core/engine/library.hpp"
#include "core/engine/snapshot.hpp"
#include "core/maths/maths.hpp"
#include "proto/codec.hpp"
#include "server/recording/differences.hpp"
#include "server/recording/engine_settings.hpp"
#include "server/recording/recorded_brains.hpp"
#include "server/recording/recording_reader.hpp"

namespace brainyard {

struct RecordingPlayer::Parts {
  Parts(const std::string& path, RecordedBrains* shared)
      : brains(shared ? *shared : own_brains.emplace()), reader(path) {}

  void follow_version() {
    if (adopted == reader.version()) return;
    const std::shared_ptr<const Library> library =
        brains.load(reader.files(), reader.heading().settings, substituted);
    if (!world->adopt(library)) {
      for (const std::string& tree : world->trees_in_use()) {
        if (library->find(tree)) continue;
        throw RecordingError(fmt::format("agents run the tree '{}' at tick {}, and version {} lacks it", tree,
                                         world->tick_number(), library->version));
      }
    }
    adopted = reader.version();
  }

  std::optional<RecordedBrains> own_brains;
  RecordedBrains& brains;
  RecordingReader reader;
  std::optional<World> world;
  bool substituted = false;
  std::string adopted;  // The hash, as recorded, of the version that the world runs.
  TickOutput output;
};

RecordingPlayer::RecordingPlayer(const std::string& path) : parts_(std::make_unique<Parts>(path, nullptr)) {
  rewind();
}

RecordingPlayer::RecordingPlayer(const std::string& path, RecordedBrains& brains)
    : parts_(std::make_unique<Parts>(path, &brains)) {
  rewind();
}

RecordingPlayer::~RecordingPlayer() = default;

void RecordingPlayer::rewind() {
  Parts& parts = *parts_;
  const std::string checkpoint = parts.reader.start();
  const maths::UseCLibrary as_recorded(used_c_library_maths(heading().settings));
  RestoredWorld restored =
      restore_world(checkpoint, parts.brains.load(parts.reader.files(), heading().settings, false));
  if (!restored.world) throw RecordingError(restored.error);
  if (restored.world->tick_number() != heading().checkpoint_tick ||
      restored.world->time() != heading().checkpoint_time) {
    throw RecordingError("the checkpoint is not the one that the heading names");
  }
  parts.world = std::move(restored.world);
  parts.substituted = false;
  parts.adopted = parts.reader.version();
  parts.output = {};
}

bool RecordingPlayer::step() {
  Parts& parts = *parts_;
  if (!parts.reader.next_tick()) return false;
  const maths::UseCLibrary as_recorded(used_c_library_maths(heading().settings));
  parts.follow_version();
  parts.brains.tick(*parts.world, parts.reader.input(), parts.output);
  return true;
}

void RecordingPlayer::substitute() {
  if (!std::exchange(parts_->substituted, true)) parts_->adopted.clear();
}

void RecordingPlayer::continue_with(World world) {
  parts_->world = std::move(world);
  parts_->adopted.clear();
}

bool RecordingPlayer::matches() const {
  // Equal bytes mean equal replies. Unequal bytes may too, since another release may encode a reply in
  // another way.
  TickOutput& output = parts_->output;
  std::string own_version = std::exchange(output.version, parts_->reader.version());
  const std::string saved = save_output(output);
  output.version = std::move(own_version);
  return saved == parts_->reader.saved_output() || same_outputs(recorded_output(), output);
}

TickOutput RecordingPlayer::recorded_output() const {
  std::optional<TickOutput> recorded = restore_output(parts_->reader.saved_output());
  if (!recorded) throw RecordingError(fmt::format("the reply to tick {} is damaged", parts_->output.tick));
  return std::move(*recorded);
}

const RecordingHeading& RecordingPlayer::heading() const { return parts_->reader.heading(); }
World& RecordingPlayer::world() { return *parts_->world; }
const ProjectFiles& RecordingPlayer::files() const { return *parts_->world->library()->files; }
const TickInput& RecordingPlayer::input() const { return parts_->reader.input(); }
const TickOutput& RecordingPlayer::output() const { return parts_->output; }

}  // namespace brainyard
