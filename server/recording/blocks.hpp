// The frame of a recording: a line that names the format, and then checksummed blocks.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files/files.hpp"
#include "server/recording/recording.hpp"

namespace brainyard {

constexpr std::string_view kRecordingFirstLine = "brainyard recording 1\n";
constexpr std::size_t kBlockHeadBytes = 48;

// These numbers are in the files, so they must not change.
enum class BlockKind : std::uint8_t { kHeading = 1, kSources, kVersion, kCheckpoint, kTicks, kEnd };

struct BlockLabel {
  BlockKind kind = BlockKind::kHeading;
  TickNumber tick = 0;
  Micros time = 0;
};

struct BlockHead : BlockLabel {
  std::uint64_t offset = 0;  // Of the head, in its file.
  std::uint64_t size = 0;    // Of the body, as stored.
  std::uint64_t checksum = 0;

  std::uint64_t end() const { return offset + kBlockHeadBytes + size; }
};

// Compresses the body, if it is of a kind that can be large.
void append_block(std::string& out, const BlockLabel& label, std::string_view body);

std::string encode_heading(const RecordingHeading& heading);
// The body of the last block, which lets a listing pass over all the others.
std::string encode_ending(const std::vector<RecordedVersion>& versions);

// Every member throws RecordingError. The file may still be growing.
class BlockFile {
 public:
  // Reads as far as the heading.
  explicit BlockFile(const std::string& path);

  const RecordingHeading& heading() const { return heading_; }
  std::uint64_t after_heading() const { return after_heading_; }
  std::uint64_t size() const;

  // Nothing unless the file holds all of that block.
  std::optional<BlockHead> head_at(std::uint64_t offset) const;
  std::string body_of(const BlockHead& head) const;
  // Fills in what the last block tells. False if the file does not end in a sound one.
  bool read_ending(RecordingSummary& summary) const;

 private:
  std::string read(std::uint64_t offset, std::uint64_t count) const;
  void check_first_line() const;

  Descriptor file_;
  RecordingHeading heading_;
  std::uint64_t after_heading_ = 0;
};

RecordingError damage_at(std::uint64_t offset);

}  // namespace brainyard
