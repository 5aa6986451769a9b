#include "server/recording/recorder.hpp"

#include <algorithm>
#include <random>

#include "base/settings/program_version.hpp"
#include "core/engine/library.hpp"
#include "proto/codec.hpp"
#include "server/recording/engine_settings.hpp"
#include "server/recording/input_bytes.hpp"
#include "server/worlds/hosted_world.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kWorkersForAWriter = 2;
// Each new file costs a checkpoint, so a disk that keeps failing is tried less and less often.
constexpr Duration kShortestGap = std::chrono::milliseconds(250);
constexpr Duration kLongestGap = std::chrono::seconds(30);

VersionSources sources_of(const World& world) { return {world.library()->version, world.library()->files}; }

std::uint64_t first_run_number() {
  std::random_device device;
  return std::uint64_t{device()} << 32 | device();
}

}  // namespace

class WorldRecording final : public WorldObserver {
 public:
  WorldRecording(Recorder& recorder, RecordingCause cause)
      : recorder_(recorder),
        options_(recorder.options_),
        counts_(recorder.counts_),
        run_(recorder.next_run_++),
        writer_(*recorder.writers_[run_ % recorder.writers_.size()]),
        cause_(cause) {}

  ~WorldRecording() override { end_file(); }

  void before_tick(HostedWorld& hosted, const TickInput&) override try {
    if (file_ && file_->failed) begin_gap();
    if (!has_room(counts_.queued_tick_bytes)) return fall_behind(hosted);
    if (file_ ? !is_full() : SteadyClock::now() < gap_ends_) return;
    // A file that is full can run on while others' checkpoints are written.
    if (!has_room(counts_.queued_checkpoint_bytes)) return file_ ? void() : fall_behind(hosted);
    begin_file(hosted);
  } catch (const std::exception& error) {
    give_up(hosted, hosted.world().tick_number(), error.what());
  }

  bool after_tick(HostedWorld& hosted, const TickInput& changes, const TickOutput& output) override {
    try {
      if (file_) {
        add_tick(hosted.world(), changes, output);
        return true;
      }
    } catch (const std::exception& error) {
      give_up(hosted, output.tick - 1, error.what());
    }
    ++counts_.missed_ticks;
    return true;
  }

 private:
  bool has_room(std::uint64_t queued) const { return queued < options_.queued_bytes / 2; }

  // Only finished files can be deleted, so the open ones are kept to a part of the cap. But a file is not
  // ended before its ticks outweigh the start that the next one would repeat.
  bool is_full() const {
    if (file_ticks_ >= options_.file_ticks || file_bytes_ >= options_.file_bytes) return true;
    const std::uint64_t share = options_.total_bytes / 4 / std::max<std::uint64_t>(counts_.open_files, 1);
    const std::uint64_t start = file_->start_bytes;
    return start > 0 && file_bytes_ >= std::max(share, start);
  }

  // The world has been told of any new version, but its state still belongs to that of its last tick.
  void begin_file(HostedWorld& hosted) {
    const World& world = hosted.world();
    auto recording = std::make_shared<RecordingFile>();
    recording->world = hosted.name();
    recording->start = RecordingStart{.heading = {.world = hosted.name(),
                                                  .program = std::string(program_version()),
                                                  .started_at = unix_milliseconds(),
                                                  .run = run_,
                                                  .epoch = hosted.epoch(),
                                                  .seed = hosted.seed(),
                                                  .hz = hosted.hz(),
                                                  .cause = cause_,
                                                  .checkpoint_tick = world.tick_number(),
                                                  .checkpoint_time = world.time(),
                                                  .agents = world.agent_count(),
                                                  .settings = recorder_.settings_},
                                      .version = sources_of(world),
                                      .checkpoint = freeze_world(world)};
    recording->start->checkpoint_bytes = recording->start->checkpoint.bytes() + sizeof(RecordingFile);
    end_file();
    counts_.queued_checkpoint_bytes += recording->start->checkpoint_bytes;
    ++counts_.open_files;
    file_ = std::move(recording);
    cause_ = RecordingCause::kRotation;
    file_ticks_ = file_bytes_ = 0;
  }

  void add_tick(const World& world, const TickInput& changes, const TickOutput& output) {
    ByteWriter out;
    out.reserve(usual_tick_bytes_);
    write_input(out, changes);
    out.text(save_output(output));
    std::string bytes = out.take();
    usual_tick_bytes_ = bytes.size() + bytes.size() / 8;
    // The queue is bounded by sizes, so it must hold no large buffer that is mostly empty.
    if (bytes.capacity() > 4 * bytes.size()) bytes.shrink_to_fit();
    ++file_ticks_;
    file_bytes_ += bytes.size();
    if (!version_ || version_->files != world.library()->files)
      version_ = std::make_shared<VersionSources>(sources_of(world));
    const auto clock = static_cast<UnixMicros>(unix_milliseconds()) * 1000;
    writer_.add(file_,
                {version_, std::move(bytes), 1, output.tick, output.time, {output.time, clock}, clock});
  }

  void end_file() {
    if (file_) writer_.end(std::exchange(file_, nullptr));
  }

  void begin_gap() {
    end_file();
    cause_ = RecordingCause::kGap;
    const Instant now = SteadyClock::now();
    gap_ = now - gap_ends_ > 2 * kLongestGap ? kShortestGap : std::clamp(2 * gap_, kShortestGap, kLongestGap);
    gap_ends_ = now + gap_;
  }

  void fall_behind(HostedWorld& hosted) {
    if (!file_ && cause_ == RecordingCause::kGap) return;
    give_up(hosted, hosted.world().tick_number(), "the disk is not keeping up (--max-record-queue-bytes)");
  }

  void give_up(const HostedWorld& hosted, TickNumber last_tick, std::string_view cause) {
    begin_gap();
    recorder_.log_.write(LogLevel::kWarn,
                         fmt::format("{}; the recording has a gap after tick {}", cause, last_tick),
                         {{"world", hosted.name()}});
  }

  Recorder& recorder_;
  const RecordOptions& options_;
  RecordCounts& counts_;
  const std::uint64_t run_;
  RecordingWriter& writer_;

  std::shared_ptr<RecordingFile> file_;  // Null before the first tick, and in a gap.
  RecordingCause cause_;                 // Of the next file.
  std::shared_ptr<const VersionSources>
      version_;  // Its own copy, as threads would contend for a shared count.
  std::uint64_t file_ticks_ = 0;
  std::uint64_t file_bytes_ = 0;
  std::size_t usual_tick_bytes_ = 0;
  Duration gap_{};
  Instant gap_ends_;
};

Recorder::Recorder(RecordOptions options, const LoadOptions& load)
    : options_(std::move(options)),
      settings_(settings_to_record(load)),
      folder_(options_.folder, options_.total_bytes),
      next_run_(first_run_number()) {
  while (writers_.size() * kWorkersForAWriter < load.workers)
    writers_.push_back(std::make_unique<RecordingWriter>(writers_.size(), options_, folder_, counts_));
}

void Recorder::follow(HostedWorld& world) {
  if (!is_chosen_world(world.name(), options_.worlds)) return;
  const bool is_new = world.world().tick_number() == 0;
  world.observe(
      std::make_shared<WorldRecording>(*this, is_new ? RecordingCause::kNewWorld : RecordingCause::kResumed));
}

}  // namespace brainyard
