// A thread that compresses and writes some of the worlds' recordings.
#pragma once

#include <condition_variable>
#include <map>
#include <thread>

#include "base/log/log.hpp"
#include "server/recording/record_options.hpp"
#include "server/recording/recording_file.hpp"

namespace brainyard {

class RecordingWriter {
 public:
  // The references must outlast it.
  RecordingWriter(std::size_t number, const RecordOptions& options, RecordFolder& folder,
                  RecordCounts& counts);
  // Writes all that it was given.
  ~RecordingWriter() { stop(); }
  // Writes what is queued, and ends its thread.
  void stop();

  // These never wait for the disk.
  void add(const std::shared_ptr<RecordingFile>& recording, TickStretch tick);
  void end(const std::shared_ptr<RecordingFile>& recording);

 private:
  using RecordingFiles = std::vector<std::shared_ptr<RecordingFile>>;

  void list(const std::shared_ptr<RecordingFile>& recording, bool urgent);
  void run();
  // `in_list` is the recording's flag that brought it here.
  void write(RecordingFile& recording, bool& in_list);
  void write_start(RecordingFile& recording, const RecordingStart& start);
  void write_stretch(RecordingFile& recording, const TickStretch& stretch);
  void add_version(std::string& out, const RecordingFile& recording, const VersionSources& version,
                   TickNumber from_tick, UnixMicros clock);
  void append(RecordingFile& recording, std::string_view bytes);
  template <class Work>
  bool attempt(RecordingFile& recording, const Work& work);
  void finish(RecordingFile& recording);

  const std::string draft_;
  const RecordOptions& options_;
  RecordFolder& folder_;
  RecordCounts& counts_;
  LimitedLog log_{0.1, 5};
  std::map<std::string, std::string> source_blocks_;  // By hash: every world's file repeats the same few.

  std::mutex mutex_;
  std::condition_variable wake_;
  RecordingFiles due_at_flush_;
  RecordingFiles due_now_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace brainyard
