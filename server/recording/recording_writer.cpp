#include "server/recording/recording_writer.hpp"

#include <algorithm>

#include "base/threads/clock.hpp"
#include "base/threads/thread_role.hpp"
#include "server/recording/blocks.hpp"
#include "server/storage/version_store.hpp"

namespace brainyard {
namespace {

// Enough to compress well, and to make a block's system calls cheap.
constexpr std::size_t kFullStretchBytes = 256 << 10;
// Room that is kept for ticks to come does not count in the queue, so it must be little.
constexpr std::size_t kMostReservedBytes = 32 << 10;
constexpr std::size_t kKeptSourceBlocks = 4;

}  // namespace

TapeWriter::TapeWriter(std::size_t number, const RecordOptions& options, RecordFolder& folder,
                       RecordCounts& counts)
    : draft_(fmt::format("{}{}", kRecordingDraft, number)),
      options_(options),
      folder_(folder),
      counts_(counts),
      thread_([this] { run(); }) {}

TapeWriter::~TapeWriter() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void TapeWriter::add(const std::shared_ptr<Tape>& tape, TickStretch tick) {
  const std::uint64_t size = tick.bytes.size();
  const std::lock_guard lock(tape->mutex);
  TickStretch* const last = tape->waiting.empty() ? nullptr : &tape->waiting.back();
  if (last && last->bytes.size() < kFullStretchBytes && size < kFullStretchBytes &&
      last->version == tick.version) {
    if (last->ticks == 1) last->bytes.reserve(tape->usual_stretch_bytes);
    last->bytes += tick.bytes;
    last->ticks += tick.ticks;
    last->last_tick = tick.last_tick;
    last->last_time = tick.last_time;
  } else {
    tape->waiting.push_back(std::move(tick));
  }
  const bool crowded = (counts_.queued_tick_bytes += size) > options_.queued_bytes / 8;
  list(tape, crowded || tape->start || tape->waiting.back().bytes.size() >= kFullStretchBytes);
}

void TapeWriter::end(const std::shared_ptr<Tape>& tape) {
  const std::lock_guard lock(tape->mutex);
  tape->ended = true;
  list(tape, true);
}

// With the tape's mutex.
void TapeWriter::list(const std::shared_ptr<Tape>& tape, bool urgent) {
  if (urgent ? tape->urgent : tape->listed || tape->urgent) return;
  const std::lock_guard lock(mutex_);
  (urgent ? due_now_ : due_at_flush_).push_back(tape);
  (urgent ? tape->urgent : tape->listed) = true;
  if (urgent) wake_.notify_one();
}

void TapeWriter::run() {
  set_thread_role("record", ThreadRole::kBulk);
  const Duration interval = duration_of(options_.flush_seconds);
  Instant next_flush = SteadyClock::now() + interval;
  for (bool last_round = false; !last_round;) {
    Tapes now;
    Tapes flushed;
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
    for (const std::shared_ptr<Tape>& tape : now) write(*tape, tape->urgent);
    for (const std::shared_ptr<Tape>& tape : flushed) write(*tape, tape->listed);
  }
}

void TapeWriter::write(Tape& tape, bool& in_list) {
  std::unique_lock lock(tape.mutex);
  std::optional<TapeStart> start = std::exchange(tape.start, std::nullopt);
  std::vector<TickStretch> stretches = std::exchange(tape.waiting, {});
  const bool ended = tape.ended;
  in_list = false;
  if (!stretches.empty())
    tape.usual_stretch_bytes = std::min(stretches.front().bytes.size() * 9 / 8, kMostReservedBytes);
  lock.unlock();

  if (start) {
    attempt(tape, [&] { write_start(tape, *start); });
    counts_.queued_checkpoint_bytes -= start->checkpoint_bytes;
    start.reset();
  }
  for (TickStretch& waiting : stretches) {
    const TickStretch stretch = std::move(waiting);
    const bool written = attempt(tape, [&] { write_stretch(tape, stretch); });
    counts_.queued_tick_bytes -= stretch.bytes.size();
    (written ? counts_.ticks : counts_.missed_ticks) += stretch.ticks;
  }
  if (ended || tape.failed) finish(tape);
}

template <class Work>
bool TapeWriter::attempt(Tape& tape, const Work& work) {
  if (tape.failed) return false;
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    tape.failed = true;
    ++counts_.failures;
    log_.write(LogLevel::kError,
               fmt::format("{}; the recording has a gap after tick {}", error.what(), tape.last_tick),
               {{"world", tape.world}});
    return false;
  }
}

void TapeWriter::write_start(Tape& tape, const TapeStart& start) {
  const TickNumber tick = tape.last_tick = start.heading.checkpoint_tick;
  const Micros time = tape.last_time = start.heading.checkpoint_time;
  tape.file.name = recording_file_name(start.heading);
  std::string out(kRecordingFirstLine);
  append_block(out, {BlockKind::kHeading, tick, time}, encode_heading(start.heading));
  add_version(out, tape, start.version, tick);
  append_block(out, {BlockKind::kCheckpoint, tick, time}, start.checkpoint.save());
  append(tape, out);
  tape.versions.push_back({start.version.hash, tick});
  tape.start_bytes = out.size();
}

void TapeWriter::write_stretch(Tape& tape, const TickStretch& stretch) {
  const TickNumber first_tick = tape.last_tick + 1;
  const bool reloaded = stretch.version->hash != tape.versions.back().hash;
  std::string out;
  if (reloaded) add_version(out, tape, *stretch.version, first_tick);
  append_block(out, {BlockKind::kTicks, stretch.last_tick, stretch.last_time}, stretch.bytes);
  append(tape, out);
  if (reloaded) tape.versions.push_back({stretch.version->hash, first_tick});
  tape.last_tick = stretch.last_tick;
  tape.last_time = stretch.last_time;
}

void TapeWriter::add_version(std::string& out, const Tape& tape, const VersionSources& version,
                             TickNumber from_tick) {
  const auto same = [&version](const RecordedVersion& earlier) { return earlier.hash == version.hash; };
  if (std::none_of(tape.versions.begin(), tape.versions.end(), same)) {
    if (!source_blocks_.contains(version.hash)) {
      if (source_blocks_.size() >= kKeptSourceBlocks) source_blocks_.clear();
      std::string block;
      append_block(block, {BlockKind::kSources}, pack_version(*version.files));
      source_blocks_[version.hash] = std::move(block);
    }
    out += source_blocks_[version.hash];
  }
  append_block(out, {BlockKind::kVersion, from_tick}, version.hash);
}

void TapeWriter::append(Tape& tape, std::string_view bytes) {
  folder_.append(tape.file, bytes, draft_);
  counts_.written_bytes += bytes.size();
}

void TapeWriter::finish(Tape& tape) {
  if (std::exchange(tape.finished, true)) return;
  attempt(tape, [&] {
    std::string out;
    append_block(out, {BlockKind::kEnd, tape.last_tick, tape.last_time}, encode_ending(tape.versions));
    append(tape, out);
  });
  folder_.finish(tape.file);
  --counts_.open_files;
}

}  // namespace brainyard
