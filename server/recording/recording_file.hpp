// One file of a recording, on its way from the thread that ticks its world to the one that writes it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/snapshot.hpp"
#include "core/load/project.hpp"
#include "server/recording/record_folder.hpp"
#include "server/recording/recording_clock.hpp"

namespace brainyard {

// Unlike a Library, it is cheap to keep and to destroy.
struct VersionSources {
  std::string hash;
  std::shared_ptr<const ProjectFiles> files;
};

// Ticks in a row under one version, which become one block.
struct TickStretch {
  std::shared_ptr<const VersionSources> version;
  std::string bytes;
  std::uint64_t ticks = 0;
  TickNumber last_tick = 0;
  Micros last_time = 0;
  ClockMark began;  // Its first tick's.
  UnixMicros last_clock = 0;
};

struct RecordingStart {
  RecordingHeading heading;
  VersionSources version;
  FrozenWorld checkpoint;
  std::uint64_t checkpoint_bytes = 0;
};

struct RecordingFile {
  std::string world;
  std::atomic<bool> failed = false;            // The file takes no more ticks.
  std::atomic<std::uint64_t> start_bytes = 0;  // On disk, once it is written.

  std::mutex mutex;  // Guards the members down to the next blank line.
  std::optional<RecordingStart> start;
  std::vector<TickStretch> waiting;
  std::size_t usual_stretch_bytes = 0;
  bool ended = false;
  bool listed = false;  // The writer will come for it at the next flush.
  bool urgent = false;  // Or at once.

  // Only the writer's thread uses these.
  RecordFile file;
  std::vector<RecordedVersion> versions;
  TickNumber last_tick = 0;
  Micros last_time = 0;
  // The last that a reader of the file knows. Without one, it gives the next tick `next_clock`.
  std::optional<ClockMark> clock;
  UnixMicros next_clock = 0;
  bool finished = false;
};

struct RecordCounts {
  std::atomic<std::uint64_t> ticks = 0;  // Written.
  std::atomic<std::uint64_t> missed_ticks = 0;
  std::atomic<std::uint64_t> written_bytes = 0;
  std::atomic<std::uint64_t> failures = 0;
  std::atomic<std::uint64_t> open_files = 0;
  // Counted separately, so that a large checkpoint does not use up the room for the ticks after it.
  std::atomic<std::uint64_t> queued_tick_bytes = 0;
  std::atomic<std::uint64_t> queued_checkpoint_bytes = 0;
};

}  // namespace brainyard
