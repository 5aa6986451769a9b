// Reads a recording from its checkpoint to its last whole tick, without running anything.
#pragma once

#include <map>

#include "core/engine/snapshot_bytes.hpp"
#include "core/engine/tick_input.hpp"
#include "core/engine/tick_output.hpp"
#include "core/load/project.hpp"
#include "server/recording/blocks.hpp"

namespace brainyard {

// Every member throws RecordingError. It holds one block at a time.
class RecordingReader {
 public:
  explicit RecordingReader(const std::string& path) : file_(path) {}
  RecordingReader(const RecordingReader&) = delete;

  const RecordingHeading& heading() const { return file_.heading(); }
  // Goes back to before the first tick, and gives the checkpoint, for restore_world. Call it first.
  std::string start();
  // False at the end of what is whole.
  bool next_tick();

  // Of the checkpoint, and then of the last tick read.
  const std::string& version() const { return version_; }
  const ProjectFiles& files() const { return sources_.at(version_); }
  const TickInput& input() const { return input_; }
  std::string_view saved_output() const { return saved_output_; }  // For restore_output.
  // What the server gave: as much of an output as a reply holds.
  TickOutput recorded_output() const;

 private:
  // Reads on to the next block that is not about versions.
  std::optional<BlockHead> pass_versions();
  void add_sources(const BlockHead& head);
  void check_ending(const BlockHead& head) const;

  BlockFile file_;
  std::map<std::string, ProjectFiles> sources_;  // By hash.
  std::uint64_t offset_ = 0;
  std::string coming_version_;

  BlockHead block_;
  std::string body_;
  ByteReader rest_{"", "recording"};

  std::string version_;
  TickNumber tick_ = 0;
  TickInput input_;
  std::string_view saved_output_;
};

}  // namespace brainyard
