// What a file of `serve --record` holds, and which ones a folder has. docs/replay.md has the format.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/value/ids.hpp"

namespace brainyard {

constexpr std::string_view kRecordingExtension = ".recording";

// A file that is unreadable, no recording, damaged, or from a newer brainyard. It does not repeat the path.
class RecordingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Why a file starts where it does.
enum class RecordingCause : std::uint8_t {
  kNewWorld,
  kResumed,   // The world came from the store.
  kRotation,  // It follows the world's previous file.
  kGap,       // Ticks before it could not be recorded.
};

// "new", "resumed", "rotation" or "gap".
std::string_view name_of(RecordingCause cause);

// The settings that decide how brains load and run, by the names of their flags.
using EngineSettings = std::map<std::string, std::string>;

struct RecordingHeading {
  std::string world;
  std::string program;           // The brainyard that wrote it: "0.1.0".
  std::uint64_t started_at = 0;  // Unix milliseconds.
  std::uint64_t run = 0;         // Shared by a world's files for as long as it stays in memory.
  std::uint64_t epoch = 0;
  std::uint64_t seed = 0;
  double hz = 0;  // 0 unless it was free-running.
  RecordingCause cause = RecordingCause::kNewWorld;
  TickNumber checkpoint_tick = 0;  // The first recorded tick is the one after.
  Micros checkpoint_time = 0;
  std::uint64_t agents = 0;  // In the checkpoint.
  EngineSettings settings;
};

struct RecordedVersion {
  std::string hash;
  TickNumber from_tick = 0;  // For the first, the checkpoint's tick.
};

struct RecordingSummary {
  std::string name;  // Its path.
  std::uint64_t bytes = 0;
  std::string error;  // If it is set, the rest is not.
  RecordingHeading heading;
  TickNumber last_tick = 0;  // checkpoint_tick if it holds none.
  Micros last_time = 0;
  std::vector<RecordedVersion> versions;  // In the order in which they ran.
  bool finished = false;                  // False while it is being written, and after a crash.
};

// Reads only the heads of the file's blocks. Safe while a server writes or removes the file.
RecordingSummary summarise_recording(const std::string& path);
// The files, and the recordings in the folders, among `paths`: by world, and then oldest first.
// With patterns, it leaves out the worlds that match none.
std::vector<RecordingSummary> find_recordings(const std::vector<std::string>& paths,
                                              const std::vector<std::string>& world_patterns);
// Whether the name matches any of the patterns, or there are none.
bool is_chosen_world(std::string_view name, const std::vector<std::string>& patterns);
// True for a plain file name with the extension, which is then safe to put after a folder's path.
bool is_recording_name(std::string_view name);

}  // namespace brainyard
