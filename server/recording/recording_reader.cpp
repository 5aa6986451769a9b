#include "server/recording/recording_reader.hpp"

#include "core/library/load_library.hpp"
#include "proto/codec.hpp"
#include "server/recording/engine_settings.hpp"
#include "server/recording/input_bytes.hpp"
#include "server/storage/version_store.hpp"

namespace brainyard {

std::string RecordingReader::start() {
  offset_ = file_.after_heading();
  coming_version_.clear();
  rest_ = ByteReader("", "recording");
  const std::optional<BlockHead> head = pass_versions();
  if (!head) throw RecordingError("the recording ends before its checkpoint");
  if (head->kind != BlockKind::kCheckpoint || coming_version_.empty()) throw damage_at(head->offset);
  offset_ = head->end();
  version_ = coming_version_;
  tick_ = heading().checkpoint_tick;
  input_ = {.time = heading().checkpoint_time};
  saved_output_ = {};
  return file_.body_of(*head);
}

std::optional<BlockHead> RecordingReader::pass_versions() {
  for (std::optional<BlockHead> head; (head = file_.head_at(offset_)); offset_ = head->end()) {
    if (head->kind == BlockKind::kSources) {
      add_sources(*head);
    } else if (head->kind == BlockKind::kVersion) {
      coming_version_ = file_.body_of(*head);
      if (!sources_.contains(coming_version_)) throw damage_at(head->offset);
    } else {
      return head;
    }
  }
  return std::nullopt;
}

void RecordingReader::add_sources(const BlockHead& head) {
  std::optional<ProjectFiles> files = unpack_version(file_.body_of(head));
  if (!files) throw damage_at(head.offset);
  const std::string hash = version_hash(*files, load_options(heading().settings));
  files->trees_folder = hash + "/trees";
  files->scripts_folder = hash + "/scripts";
  sources_.try_emplace(hash, std::move(*files));
}

void RecordingReader::check_ending(const BlockHead& head) const {
  file_.body_of(head);
  if (head.tick != tick_) throw damage_at(head.offset);
  if (head.end() != file_.size()) throw damage_at(head.end());
}

bool RecordingReader::next_tick() {
  if (!rest_.ok()) throw damage_at(block_.offset);
  if (rest_.bytes_left() == 0) {
    const std::optional<BlockHead> head = pass_versions();
    if (!head) return false;
    if (head->kind == BlockKind::kEnd) {
      check_ending(*head);
      return false;
    }
    if (head->kind != BlockKind::kTicks) throw damage_at(head->offset);
    body_ = file_.body_of(*head);
    block_ = *head;
    offset_ = head->end();
    rest_ = ByteReader(body_, "recording");
    version_ = coming_version_;
  }
  const Micros before = input_.time;
  input_ = read_input(rest_);
  saved_output_ = rest_.text();
  ++tick_;
  rest_.require(input_.time >= before && input_.time <= kLatestTime);
  rest_.require(rest_.bytes_left() == 0 ? tick_ == block_.tick : tick_ < block_.tick);
  if (!rest_.ok()) throw damage_at(block_.offset);
  return true;
}

TickOutput RecordingReader::recorded_output() const {
  std::optional<TickOutput> recorded = restore_output(saved_output_);
  if (!recorded) throw RecordingError("the reply to tick " + std::to_string(tick_) + " is damaged");
  return std::move(*recorded);
}

}  // namespace brainyard
