#include "tools/replay/replay.hpp"

#include <unordered_set>

#include "base/text/json_fields.hpp"
#include "core/debug/follower.hpp"
#include "server/recording/differences.hpp"
#include "server/recording/recording_player.hpp"
#include "server/worlds/agent_trace.hpp"

namespace brainyard {
namespace {

Value with_both_outputs(const Value& entry, const TickOutput& recorded, const TickOutput& replayed,
                        std::optional<AgentId> agent) {
  return entry.with_field(Value::string("recorded"), agent_output(recorded, agent))
      .with_field(Value::string("replayed"), agent_output(replayed, agent));
}

class ReplayRun {
 public:
  ReplayRun(RecordedBrains& brains, const ReplayOptions& options)
      : brains_(brains), options_(options), comparing_(brains.substitutes().any()) {
    if (options.traced) trace_.emplace(*options.traced, UINT64_MAX);
  }

  Value play(std::span<const RecordingSummary> files) {
    const TickNumber first_tick = files.front().heading.checkpoint_tick + 1;
    last_tick_ = first_tick - 1;
    std::vector<std::string> names;
    bool finished = false;
    Value error;
    for (const RecordingSummary& file : files) {
      names.push_back(file.name);
      finished = file.finished;
      try {
        if (!play_file(file.name)) break;
      } catch (const RecordingError& failure) {
        error = Value::string(file.name + ": " + failure.what());
        break;
      }
    }
    return json_object({{"world", files.front().heading.world},
                        {"files", names},
                        {"recorded_by", files.front().heading.program},
                        {"first_tick", first_tick},
                        {"last_tick", last_tick_},
                        {"commands", commands_},
                        {"finished", finished},
                        {"error", error},
                        {"difference", difference_},
                        {"changed", comparing_ ? Value::list(std::move(changed_)) : Value()},
                        {"trace", trace_ ? Value::list(trace_->ticks()) : Value()}});
  }

 private:
  // False if the run ends here.
  bool play_file(const std::string& path) {
    RecordingPlayer player(path, brains_);
    // Under other brains the world no longer matches this file's checkpoint, so it carries on as it is.
    if (strayed_) player.continue_with(std::move(*strayed_));
    bool watching = false, tracing = false;
    while (last_tick_ < options_.to_tick) {
      watching = last_tick_ + 1 >= options_.from_tick;
      if (watching && comparing_) player.substitute();
      if (watching && trace_ && !std::exchange(tracing, true)) begin_trace(player.world());
      if (!player.step()) break;
      last_tick_ = player.output().tick;
      commands_ += player.output().command_count();
      if (tracing) {
        follower_->after_tick(player.input(), player.output());
        trace_->record(player.world(), player.output());
      }
      if (player.matches()) continue;
      if (!watching || !comparing_) {
        note_difference(player.recorded_output(), player.output());
        return false;
      }
      note_changes(player.recorded_output(), player.output(), player.world());
    }
    if (watching && comparing_) strayed_ = std::move(player.world());
    return last_tick_ < options_.to_tick;
  }

  void begin_trace(World& world) {
    world.trace(options_.traced);
    if (follower_) return follower_->continue_in(world);
    trace_->explain_with(follower_.emplace(world, trace_->agent(), brains_.threads()).watch());
  }

  void note_difference(const TickOutput& recorded, const TickOutput& replayed) {
    const std::vector<AgentId> agents = differing_agents(recorded, replayed, Likeness::kExact);
    const std::optional<AgentId> agent =
        agents.empty() ? first_misplaced_agent(recorded, replayed) : agents.front();
    const Value entry = json_object({{"tick", replayed.tick},
                                     {"time", seconds_from_micros(replayed.time)},
                                     {"agent", agent ? Value::unsigned_integer(*agent) : Value()},
                                     {"agents", agents.size()}});
    difference_ = with_both_outputs(entry, recorded, replayed, agent);
  }

  void note_changes(const TickOutput& recorded, const TickOutput& replayed, const World& world) {
    for (const AgentId agent : differing_agents(recorded, replayed, Likeness::kBehaviour)) {
      if (!changed_agents_.insert(agent).second) continue;
      const std::optional<AgentDetails> details = world.inspect(agent);
      const Value entry = json_object({{"agent", agent},
                                       {"tree", details ? Value::string(details->tree) : Value()},
                                       {"tick", replayed.tick},
                                       {"time", seconds_from_micros(replayed.time)}});
      changed_.push_back(
          changed_.size() < options_.details ? with_both_outputs(entry, recorded, replayed, agent) : entry);
    }
  }

  RecordedBrains& brains_;
  const ReplayOptions& options_;
  const bool comparing_;
  std::optional<AgentTrace> trace_;
  std::optional<debug::Follower> follower_;
  std::optional<World> strayed_;

  TickNumber last_tick_ = 0;
  std::uint64_t commands_ = 0;
  Value difference_;
  std::unordered_set<AgentId> changed_agents_;
  std::vector<Value> changed_;
};

}  // namespace

bool continues(const RecordingSummary& before, const RecordingSummary& next) {
  const RecordingHeading& heading = next.heading;
  const bool same_life = heading.run == before.heading.run ||
                         (heading.cause == RecordingCause::kResumed && heading.seed == before.heading.seed &&
                          heading.epoch >= before.heading.epoch);
  return heading.world == before.heading.world && same_life && heading.checkpoint_tick == before.last_tick &&
         heading.checkpoint_time == before.last_time;
}

Value replay_run(std::span<const RecordingSummary> files, RecordedBrains& brains,
                 const ReplayOptions& options) {
  return ReplayRun(brains, options).play(files);
}

}  // namespace brainyard
