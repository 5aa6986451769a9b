#include "server/console/recordings.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "base/text/json_fields.hpp"
#include "base/threads/thread_role.hpp"
#include "core/debug/follower.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/subject.hpp"
#include "server/recording/recording_player.hpp"
#include "server/recording/recording_search.hpp"

namespace brainyard::console {

struct OpenRecording {
  OpenRecording(std::string file, const struct stat& status)
      : path(std::move(file)), inode(status.st_ino), size(status.st_size), player(path, brains) {}

  const std::string path;
  const ino_t inode;
  const off_t size;
  RecordedBrains brains;
  RecordingPlayer player;
  std::map<std::string, std::weak_ptr<const Library>> versions;  // Those that it has met.
  bool ran_out = false;
};

namespace {

constexpr std::size_t kUsualFrames = 200;
// An agent may sleep through a whole recording, and others wait for the player.
constexpr Duration kLongestStretch = std::chrono::seconds(5);

std::string recording_path(const ConsoleView& view, const std::string& name, struct stat& status) {
  const std::string& folder = view.console.record_folder;
  if (folder.empty()) throw HttpError(404, "this server has no recordings; start it with --record");
  std::string path = folder + "/" + name;
  if (!is_recording_name(name) || ::lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    throw HttpError(404, fmt::format("there is no recording '{}'", name));
  return path;
}

UnixMicros clock_parameter(const HttpRequest& request, std::string_view name, UnixMicros otherwise) {
  if (request.parameter(name).empty()) return otherwise;
  if (const std::optional<UnixMicros> time = parse_clock_time(request.parameter(name))) return *time;
  throw UsageError(fmt::format("'{}' must be a time such as 2026-12-25T08:35:57Z", name));
}

// Has the console's one player for as long as it lasts.
class Replaying {
 public:
  Replaying(const ConsoleView& view, const HttpRequest& request)
      : view_(view), name_(text_parameter(request, "recording")), turn_(view.console.replaying) {
    set_thread_role("replay", ThreadRole::kBulk);
    struct stat status {};
    const std::string path = recording_path(view, name_, status);
    std::shared_ptr<OpenRecording>& open = view.console.recording;
    // A file that is still being written is opened anew only when the player has come to its old end.
    if (open && open->path == path && open->inode == status.st_ino &&
        (open->size == status.st_size || !open->ran_out))
      return;
    open.reset();
    guarded([&] { open = std::make_shared<OpenRecording>(path, status); });
    note_version();
  }

  OpenRecording& open() const { return *view_.console.recording; }
  RecordingPlayer& player() const { return open().player; }
  World& world() const { return player().world(); }

  bool step() {
    if (view_.stopping) throw HttpError(503, "stopping");
    bool stepped = false;
    guarded([&] { stepped = player().step(); });
    open().ran_out |= !stepped;
    note_version();
    return stepped;
  }

  void go_to(TickNumber tick) {
    if (world().tick_number() > std::max(tick, player().heading().checkpoint_tick))
      guarded([&] { player().rewind(); });
    while (world().tick_number() < tick && step()) {
    }
  }

 private:
  void note_version() { open().versions[world().library()->version] = world().library(); }

  template <class Work>
  void guarded(Work work) {
    try {
      work();
    } catch (const RecordingError& error) {
      view_.console.recording.reset();
      throw HttpError(422, fmt::format("{}: {}", name_, error.what()));
    }
  }

  const ConsoleView& view_;
  const std::string name_;
  const std::lock_guard<std::mutex> turn_;
};

Value recording_json(const RecordingSummary& summary) {
  const RecordingHeading& heading = summary.heading;
  if (!summary.error.empty())
    return json_object({{"recording", summary.name}, {"bytes", summary.bytes}, {"error", summary.error}});
  const Value versions = json_list(summary.versions, [](const RecordedVersion& version) {
    return json_object({{"version", version.hash}, {"from_tick", version.from_tick}});
  });
  return json_object({{"recording", summary.name},
                      {"bytes", summary.bytes},
                      {"world", heading.world},
                      {"started", heading.started_at / 1000},
                      {"first_tick", heading.checkpoint_tick + 1},
                      {"last_tick", summary.last_tick},
                      {"versions", versions},
                      {"finished", summary.finished}});
}

}  // namespace

void look_at_recording(const ConsoleView& view, const HttpRequest& request,
                       const std::function<void(const World&, const std::string& name)>& look) {
  const std::optional<TickNumber> tick = optional_count(request, "tick");
  Replaying replaying(view, request);
  replaying.go_to(tick.value_or(0));
  while (!tick && replaying.world().agent_count() == 0 && replaying.step()) {
  }
  look(replaying.world(), replaying.player().heading().world);
}

std::shared_ptr<const Library> recorded_version(const ConsoleView& view, const HttpRequest& request,
                                                const std::string& hash) {
  Replaying replaying(view, request);
  if (const auto met = replaying.open().versions.find(hash); met != replaying.open().versions.end()) {
    if (std::shared_ptr<const Library> library = met->second.lock()) return library;
  }
  for (const RecordedVersion& version : summarise_recording(replaying.open().path).versions) {
    if (version.hash != hash) continue;
    replaying.go_to(version.from_tick);
    if (replaying.world().library()->version == hash) return replaying.world().library();
  }
  throw HttpError(404, fmt::format("the recording has no version '{}'", hash));
}

HttpResponse answer_recordings(const ConsoleView& view, const HttpRequest& /*request*/) {
  const std::string& folder = view.console.record_folder;
  std::vector<Value> recordings;
  for (RecordingSummary& summary : find_recordings({folder}, {})) {
    if (summary.name == folder) continue;  // It only says that the folder cannot be read.
    summary.name.erase(0, summary.name.rfind('/') + 1);
    recordings.push_back(recording_json(summary));
  }
  return json_response(200, json_object({{"recording_on", !folder.empty()}, {"recordings", recordings}}));
}

HttpResponse answer_recording(const ConsoleView& view, const HttpRequest& request) {
  const AgentId agent = count_parameter(request, "agent");
  const TickNumber after = optional_count(request, "after").value_or(0);
  const std::size_t limit = limit_parameter(request, kUsualFrames, Watch::kMostFrames);
  Replaying replaying(view, request);
  replaying.go_to(after);

  const Instant began = SteadyClock::now();
  const WorldState& world = replaying.world().state();
  Follower follower(replaying.world(), agent);
  const std::weak_ptr<OpenRecording> open = view.console.recording;
  const auto take_off = [&open](Follower*) {
    if (const auto still_open = open.lock()) still_open->player.world().set_probe(nullptr);
  };
  const std::unique_ptr<Follower, decltype(take_off)> fitted(&follower, take_off);
  const Present before = follower.watch()->now(world);

  Frames frames;
  std::uint64_t bytes = 0;
  std::optional<TickNumber> differs_at;
  bool more = true;
  while (frames.size() < limit && bytes < Watch::kMostBytes && SteadyClock::now() - began < kLongestStretch) {
    more = replaying.step();
    if (!more) break;
    if (!differs_at && !replaying.player().matches()) differs_at = world.tick;
    if (std::shared_ptr<const Frame> frame =
            follower.after_tick(replaying.player().input(), replaying.player().output())) {
      bytes += frame->bytes();
      frames.push_back(std::move(frame));
    }
  }
  return written_response([&](JsonWriter& json) {
    json.field("world", replaying.player().heading().world);
    json.field("agent", id_json(agent));
    json.field("tick", world.tick);
    json.field("more", more);
    json.field("differs_at", differs_at ? Value::unsigned_integer(*differs_at) : Value());
    write_present(json, "before", before);
    write_timeline(json, frames, follower.watch()->now(world));
  });
}

HttpResponse answer_find(const ConsoleView& view, const HttpRequest& request) {
  constexpr std::size_t kUsualFinds = 100, kMostFinds = 1000;
  const RecordingQuery query{.agent = optional_count(request, "agent"),
                             .action = std::string(request.parameter("action")),
                             .from = clock_parameter(request, "from", 0),
                             .to = clock_parameter(request, "to", INT64_MAX),
                             .after_tick = optional_count(request, "after").value_or(0),
                             .limit = limit_parameter(request, kUsualFinds, kMostFinds)};
  const std::string name = text_parameter(request, "recording");
  struct stat status {};
  const std::string path = recording_path(view, name, status);
  set_thread_role("replay", ThreadRole::kBulk);
  const Instant ends = SteadyClock::now() + kLongestStretch;
  const RecordingFinds finds =
      search_recording(path, query, [&] { return view.stopping || SteadyClock::now() > ends; });
  if (!finds.damage.empty() && finds.deeds.empty())
    throw HttpError(422, fmt::format("{}: {}", name, finds.damage));
  const Value found = json_list(finds.deeds, [](const RecordedDeed& deed) {
    return deed_json(deed).with_field(Value::string("agent"), id_json(deed.agent));
  });
  const Value first_tick = finds.first_tick ? Value::unsigned_integer(*finds.first_tick) : Value();
  return json_response(200, json_object({{"found", found},
                                         {"first_tick", first_tick},
                                         {"tick", finds.last_tick},
                                         {"more", finds.more},
                                         {"damage", text_or_null(finds.damage)}}));
}

}  // namespace brainyard::console
