#include "server/recording/recording_writer.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/threads/clock.hpp"
#include "base/threads/thread_role.hpp"
#include "server/recording/blocks.hpp"
#include "server/storage/version_store.hpp"

namespace brainyard {
namespace {

// Enough to compress well, and to make a block's system calls cheap.
constexpr std::size_t kFullStretchBytes = 256 << 10;
// Memory reserved for later ticks does not count towards the queue's limit, so it must be small.
constexpr std::size_t kMostReservedBytes = 32 << 10;
constexpr std::size_t kKeptSourceBlocks = 4;
constexpr Micros kMostClockDrift = 250'000;

}  // namespace

RecordingWriter::RecordingWriter(std::size_t number, const RecordOptions& options, RecordFolder& folder,
                                 RecordCounts& counts)
    : draft_(fmt::format("{}{}", kRecordingDraft, number)),
      options_(options),
      folder_(folder),
      counts_(counts),
      thread_([this] { run(); }) {}

void RecordingWriter::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void RecordingWriter::add(const std::shared_ptr<RecordingFile>& recording, TickStretch tick) {
  const std::uint64_t size = tick.bytes.size();
  const std::lock_guard lock(recording->mutex);
  TickStretch* const last = recording->waiting.empty() ? nullptr : &recording->waiting.back();
  if (last && last->bytes.size() < kFullStretchBytes && size < kFullStretchBytes &&
      last->version == tick.version) {
    if (last->ticks == 1) last->bytes.reserve(recording->usual_stretch_bytes);
    last->bytes += tick.bytes;
    last->ticks += tick.ticks;
    last->last_tick = tick.last_tick;
    last->last_time = tick.last_time;
    last->last_clock = tick.last_clock;
  } else {
    recording->waiting.push_back(std::move(tick));
  }
  const bool crowded = (counts_.queued_tick_bytes += size) > options_.queued_bytes / 8;
  list(recording, crowded || recording->start || recording->waiting.back().bytes.size() >= kFullStretchBytes);
}

void RecordingWriter::end(const std::shared_ptr<RecordingFile>& recording) {
  const std::lock_guard lock(recording->mutex);
  recording->ended = true;
  list(recording, true);
}

// The caller holds the recording's mutex.
void RecordingWriter::list(const std::shared_ptr<RecordingFile>& recording, bool urgent) {
  if (urgent ? recording->urgent : recording->listed || recording->urgent) return;
  const std::lock_guard lock(mutex_);
  (urgent ? due_now_ : due_at_flush_).push_back(recording);
  (urgent ? recording->urgent : recording->listed) = true;
  if (urgent) wake_.notify_one();
}

void RecordingWriter::run() {
  set_thread_role("record", ThreadRole::kBulk);
  const Duration interval = duration_of(options_.flush_seconds);
  Instant next_flush = SteadyClock::now() + interval;
  for (bool last_round = false; !last_round;) {
    RecordingFiles now;
    RecordingFiles flushed;
    {
      std::unique_lock lock(mutex_);
      wake_.wait_until(lock, next_flush, [this] { return stopping_ || !due_now_.empty(); });
      last_round = stopping_;
      now.swap(due_now_);
      if (last_round || SteadyClock::now() >= next_flush) {
        flushed.swap(due_at_flush_);
        next_flush = SteadyClock::now() + interval;
      }
    }
    for (const std::shared_ptr<RecordingFile>& recording : now) write(*recording, recording->urgent);
    for (const std::shared_ptr<RecordingFile>& recording : flushed) write(*recording, recording->listed);
  }
}

void RecordingWriter::write(RecordingFile& recording, bool& in_list) {
  std::unique_lock lock(recording.mutex);
  std::optional<RecordingStart> start = std::exchange(recording.start, std::nullopt);
  std::vector<TickStretch> stretches = std::exchange(recording.waiting, {});
  const bool ended = recording.ended;
  in_list = false;
  if (!stretches.empty())
    recording.usual_stretch_bytes = std::min(stretches.front().bytes.size() * 9 / 8, kMostReservedBytes);
  lock.unlock();

  if (start) {
    attempt(recording, [&] { write_start(recording, *start); });
    counts_.queued_checkpoint_bytes -= start->checkpoint_bytes;
    start.reset();
  }
  for (TickStretch& waiting : stretches) {
    const TickStretch stretch = std::move(waiting);
    const bool written = attempt(recording, [&] { write_stretch(recording, stretch); });
    counts_.queued_tick_bytes -= stretch.bytes.size();
    (written ? counts_.ticks : counts_.missed_ticks) += stretch.ticks;
  }
  if (ended || recording.failed) finish(recording);
}

template <class Work>
bool RecordingWriter::attempt(RecordingFile& recording, const Work& work) {
  if (recording.failed) return false;
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    recording.failed = true;
    ++counts_.failures;
    log_.write(LogLevel::kError,
               fmt::format("{}; the recording has a gap after tick {}", error.what(), recording.last_tick),
               {{"world", recording.world}});
    return false;
  }
}

void RecordingWriter::write_start(RecordingFile& recording, const RecordingStart& start) {
  const TickNumber tick = recording.last_tick = start.heading.checkpoint_tick;
  const Micros time = recording.last_time = start.heading.checkpoint_time;
  recording.file.name = recording_file_name(start.heading);
  std::string out(kRecordingFirstLine);
  append_block(out, {BlockKind::kHeading, tick, time}, encode_heading(start.heading));
  add_version(out, recording, start.version, tick, 0);
  recording.next_clock = static_cast<UnixMicros>(start.heading.started_at) * 1000;
  append_block(out, {BlockKind::kCheckpoint, tick, time}, start.checkpoint.save());
  append(recording, out);
  recording.versions.push_back({start.version.hash, tick});
  recording.start_bytes = out.size();
}

void RecordingWriter::write_stretch(RecordingFile& recording, const TickStretch& stretch) {
  const TickNumber first_tick = recording.last_tick + 1;
  const bool reloaded = stretch.version->hash != recording.versions.back().hash;
  std::string out;
  const ClockMark& began = stretch.began;
  const Micros most_drift = std::min(kMostClockDrift, static_cast<Micros>(options_.flush_seconds * 1e6 / 2));
  if (!recording.clock) recording.clock = {began.time, recording.next_clock};
  if (reloaded || std::abs(recording.clock->estimate_for(began.time) - began.clock) > most_drift) {
    add_version(out, recording, *stretch.version, first_tick, began.clock);
    recording.clock = began;
  }
  append_block(out, {BlockKind::kTicks, stretch.last_tick, stretch.last_time}, stretch.bytes);
  // The game ran fast. If it now pauses, these ticks must not seem to have run during the pause.
  if (recording.clock->estimate_for(stretch.last_time) - stretch.last_clock > most_drift) {
    append_block(out, {BlockKind::kVersion, stretch.last_tick + 1, stretch.last_clock},
                 stretch.version->hash);
    recording.clock.reset();
    recording.next_clock = stretch.last_clock;
  }
  append(recording, out);
  if (reloaded) recording.versions.push_back({stretch.version->hash, first_tick});
  recording.last_tick = stretch.last_tick;
  recording.last_time = stretch.last_time;
}

void RecordingWriter::add_version(std::string& out, const RecordingFile& recording,
                                  const VersionSources& version, TickNumber from_tick, UnixMicros clock) {
  const auto same = [&version](const RecordedVersion& earlier) { return earlier.hash == version.hash; };
  if (std::none_of(recording.versions.begin(), recording.versions.end(), same)) {
    if (!source_blocks_.contains(version.hash)) {
      if (source_blocks_.size() >= kKeptSourceBlocks) source_blocks_.clear();
      std::string block;
      append_block(block, {BlockKind::kSources}, pack_version(*version.files));
      source_blocks_[version.hash] = std::move(block);
    }
    out += source_blocks_[version.hash];
  }
  append_block(out, {BlockKind::kVersion, from_tick, clock}, version.hash);
}

void RecordingWriter::append(RecordingFile& recording, std::string_view bytes) {
  folder_.append(recording.file, bytes, draft_);
  counts_.written_bytes += bytes.size();
}

void RecordingWriter::finish(RecordingFile& recording) {
  if (std::exchange(recording.finished, true)) return;
  attempt(recording, [&] {
    std::string out;
    append_block(out, {BlockKind::kEnd, recording.last_tick, recording.last_time},
                 encode_ending(recording.versions));
    append(recording, out);
  });
  folder_.finish(recording.file);
  --counts_.open_files;
}

}  // namespace brainyard
