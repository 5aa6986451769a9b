// Recordings. An input is a file's blocks, uncompressed and without checksums, or none would pass the
// reader's first check. Its sources and its checkpoint, whose readers have their own targets, are the
// fixture's.
#include <sys/mman.h>
#include <unistd.h>

#include "server/recording/blocks.hpp"
#include "server/recording/differences.hpp"
#include "server/recording/input_bytes.hpp"
#include "server/recording/recorded_brains.hpp"
#include "server/recording/recording_player.hpp"
#include "tests/fuzz/target.hpp"

namespace brainyard::fuzz {
namespace {

constexpr std::string_view kBetweenBlocks = "\n--block--\n";

struct OpenedRecording {
  std::vector<std::string> parts;  // As in an input.
  std::vector<std::string> borrowed;
};

bool is_borrowed(BlockKind kind) { return kind == BlockKind::kSources || kind == BlockKind::kCheckpoint; }

const OpenedRecording& recording_fixture() {
  static const OpenedRecording opened = [] {
    OpenedRecording all;
    const BlockFile file(BRAINYARD_CHECKOUT "/tests/fixtures/recording-1/incident.recording");
    for (auto head = file.head_at(kRecordingFirstLine.size()); head; head = file.head_at(head->end())) {
      ByteWriter label;
      label.number(static_cast<std::uint64_t>(head->kind));
      label.number(head->tick);
      label.signed_number(head->time);
      if (is_borrowed(head->kind)) {
        label.number(all.borrowed.size());
        all.borrowed.push_back(file.body_of(*head));
      }
      all.parts.push_back(label.take() + (is_borrowed(head->kind) ? "" : file.body_of(*head)));
    }
    return all;
  }();
  return opened;
}

// A part of kind 0 goes into the file as it is.
std::string sealed_recording(std::string_view input) {
  const std::vector<std::string>& borrowed = recording_fixture().borrowed;
  std::string file(input.starts_with("brainyard") ? "" : kRecordingFirstLine);
  while (!input.empty()) {
    const std::string_view part = take_until(input, kBetweenBlocks);
    ByteReader in(part, "part");
    const BlockLabel label{static_cast<BlockKind>(in.number_below(8)), in.number(), in.signed_number()};
    if (label.kind == BlockKind{}) {
      file += part;
    } else if (is_borrowed(label.kind)) {
      append_block(file, label, borrowed[in.number() % borrowed.size()]);
    } else {
      append_block(file, label, part.substr(part.size() - in.bytes_left()));
    }
  }
  return file;
}

std::string input_as_bytes(const TickInput& input) {
  ByteWriter out;
  write_input(out, input);
  return out.take();
}

// The ticks that came out as they were recorded.
std::size_t play_recording(std::string_view input) {
  static RecordedBrains brains;
  const std::string bytes = sealed_recording(input);
  const Descriptor file(::memfd_create("recording", 0));
  expect(::write(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes), "the file can be written");
  const std::string path = "/proc/self/fd/" + std::to_string(file.get());
  const RecordingSummary summary = summarise_recording(path);
  std::size_t matches = 0;
  try {
    RecordingPlayer player(path, brains);
    while (player.step()) {
      const std::string written = input_as_bytes(player.input());
      ByteReader in(written, "input");
      expect(input_as_bytes(read_input(in)) == written && in.ok(), "an input is read as it was written");
      const bool same = player.matches();
      const std::vector<AgentId> agents =
          differing_agents(player.recorded_output(), player.output(), Likeness::kExact);
      expect(!same || agents.empty(), "no agent differs in a tick that matches");
      matches += same;
    }
    expect(summary.error.empty() && (summary.finished || summary.last_tick == player.world().tick_number()),
           "a listing agrees with a replay", summary.error);
  } catch (const RecordingError& error) {
    expect(*error.what() != '\0', "a refusal gives its cause");
  }
  return matches;
}

Seeds recording_seeds() {
  Seeds seeds = {"brainyard recording 2\n"};
  std::string whole;
  for (const std::string& part : recording_fixture().parts)
    seeds.push_back(whole += part + std::string(kBetweenBlocks));
  expect(play_recording(whole) == 20, "inputs get the frame that the reader wants");
  return seeds;
}

}  // namespace

std::vector<Target> recording_targets() {
  return {{"recording", [](std::string_view input) { play_recording(input); }, recording_seeds, 60}};
}

}  // namespace brainyard::fuzz
