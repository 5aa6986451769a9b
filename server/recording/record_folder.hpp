// The folder of `serve --record`: its files' names, and the cap on their size.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>

#include "base/files/files.hpp"
#include "server/recording/recording.hpp"

namespace brainyard {

// How the name of a file that is being started begins.
constexpr std::string_view kRecordingDraft = ".starting-";

struct RecordFile {
  std::string name;
  std::uint64_t size = 0;  // 0 until it exists.
};

// WORLD.TIME.TICK.RUN.recording, of ASCII letters, digits and `_-%.` alone.
std::string recording_file_name(const RecordingHeading& heading);

// It keeps no file open, so any number of worlds can record. Any thread may use it, but one for each file.
class RecordFolder {
 public:
  // Throws if the folder cannot be made, or if another server records there.
  RecordFolder(std::string path, std::uint64_t most_bytes);

  // All of the bytes or, with an exception, none. Deletes the oldest finished files to make room.
  // A new file is written as `draft` and then renamed, so that none is ever seen without its start.
  void append(RecordFile& file, std::string_view bytes, const std::string& draft);
  // It will not grow again, and may now be deleted.
  void finish(const RecordFile& file);

  std::uint64_t bytes() const { return bytes_; }

 private:
  void find_earlier_files();
  void make_room(std::uint64_t growth);
  void write(const RecordFile& file, std::string_view bytes, const std::string& draft) const;

  const std::string path_;
  const std::uint64_t most_bytes_;
  Descriptor lock_;

  std::mutex mutex_;
  std::deque<RecordFile> finished_;  // Oldest first.
  std::uint64_t finished_bytes_ = 0;
  std::atomic<std::uint64_t> bytes_ = 0;
};

}  // namespace brainyard
