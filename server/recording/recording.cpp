#include "server/recording/recording.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <tuple>

#include "server/recording/blocks.hpp"
#include "server/worlds/deployment.hpp"

namespace brainyard {
namespace {

// The listing stops at damage. What comes before it can still be replayed, and the replay reports it.
void walk_blocks(const BlockFile& file, RecordingSummary& summary) try {
  for (auto head = file.head_at(file.after_heading()); head; head = file.head_at(head->end())) {
    // A block that only marks the clock repeats the version.
    if (head->kind == BlockKind::kVersion &&
        (summary.versions.empty() || summary.versions.back().hash != file.body_of(*head)))
      summary.versions.push_back({file.body_of(*head), head->tick});
    if (head->kind != BlockKind::kTicks) continue;
    summary.last_tick = head->tick;
    summary.last_time = head->time;
  }
} catch (const RecordingError&) {
  return;
}

auto listing_order(const RecordingSummary& summary) {
  const RecordingHeading& heading = summary.heading;
  return std::tie(heading.world, heading.started_at, heading.checkpoint_tick, summary.name);
}

}  // namespace

std::string_view name_of(RecordingCause cause) {
  constexpr std::string_view kNames[] = {"new", "resumed", "rotation", "gap"};
  return kNames[static_cast<std::size_t>(cause)];
}

RecordingSummary summarise_recording(const std::string& path) {
  RecordingSummary summary{.name = path};
  try {
    const BlockFile file(path);
    summary.heading = file.heading();
    summary.last_tick = summary.heading.checkpoint_tick;
    summary.last_time = summary.heading.checkpoint_time;
    if (!file.read_ending(summary)) walk_blocks(file, summary);
    summary.bytes = file.size();
  } catch (const RecordingError& error) {
    return {.name = summary.name, .error = error.what()};
  }
  return summary;
}

std::vector<RecordingSummary> find_recordings(const std::vector<std::string>& paths,
                                              const std::vector<std::string>& world_patterns) {
  std::vector<RecordingSummary> summaries;
  std::set<std::filesystem::path> seen;
  const auto add = [&](const std::filesystem::path& path, bool named) {
    if (!seen.insert(path.lexically_normal()).second) return;
    RecordingSummary summary = summarise_recording(path);
    // A server's size cap may have taken it since its folder was read.
    if (std::error_code ignored; !named && !summary.error.empty() && !std::filesystem::exists(path, ignored))
      return;
    if (!summary.error.empty() || is_chosen_world(summary.heading.world, world_patterns))
      summaries.push_back(std::move(summary));
  };
  for (const std::string& path : paths) {
    std::error_code error;
    if (!std::filesystem::is_directory(path, error)) {
      add(path, true);
      continue;
    }
    for (std::filesystem::directory_iterator entry(path, error), end; !error && entry != end;
         entry.increment(error)) {
      if (is_recording_name(entry->path().filename().native())) add(entry->path(), false);
    }
    if (error) summaries.push_back({.name = path, .error = "the folder cannot be read: " + error.message()});
  }
  std::ranges::sort(summaries, {}, listing_order);
  return summaries;
}

bool is_chosen_world(std::string_view name, const std::vector<std::string>& patterns) {
  return patterns.empty() ||
         std::any_of(patterns.begin(), patterns.end(),
                     [name](const std::string& pattern) { return matches_pattern(name, pattern); });
}

bool is_recording_name(std::string_view name) {
  return name.ends_with(kRecordingExtension) && !name.starts_with('.') &&
         name.find_first_of(std::string_view("/\0", 2)) == std::string_view::npos;
}

}  // namespace brainyard
