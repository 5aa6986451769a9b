// `serve --record`: follows worlds, and has what they are told and what they answer written to files.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "server/recording/recording_writer.hpp"

namespace brainyard {

class HostedWorld;

// It must outlast the worlds that it follows. Once they have gone, destroying it writes all that is left.
class Recorder {
 public:
  // Throws if the folder cannot be used.
  Recorder(RecordOptions options, const LoadOptions& load);

  // For HostSetup::on_new_world.
  void follow(HostedWorld& world);

  // Writes what is queued, for a process that must end while a world still ticks. Nothing is written after.
  void stop() {
    for (const auto& writer : writers_) writer->stop();
  }

  const RecordCounts& counts() const { return counts_; }
  std::uint64_t bytes_on_disk() const { return folder_.bytes(); }

 private:
  friend class WorldRecording;

  const RecordOptions options_;
  const EngineSettings settings_;
  RecordFolder folder_;
  RecordCounts counts_;
  LimitedLog log_{0.1, 5};
  std::atomic<std::uint64_t> next_run_;
  std::vector<std::unique_ptr<RecordingWriter>> writers_;
};

}  // namespace brainyard
