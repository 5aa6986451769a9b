#include "server/recording/recording_search.hpp"

#include <fmt/core.h>

#include "base/text/json_fields.hpp"
#include "core/value/text.hpp"
#include "server/recording/recording_reader.hpp"
#include "server/worlds/agent_trace.hpp"
#include "server/worlds/deployment.hpp"

namespace brainyard {
namespace {

class RecordingSearch {
 public:
  explicit RecordingSearch(const RecordingQuery& query) : query_(query) {}

  void read(const std::string& path, const std::function<bool()>& should_stop) {
    RecordingClock clock(path);
    RecordingReader reader(path);
    reader.start();
    finds.last_tick = reader.heading().checkpoint_tick;
    while (!finds.more && reader.next_tick()) {
      const Micros time = reader.input().time;
      ++finds.last_tick;
      here_ = {finds.last_tick, time, clock.clock_at(finds.last_tick, time)};
      if (here_.clock > query_.to) return;
      if (here_.tick <= query_.after_tick) continue;
      if (here_.clock >= query_.from) search_tick(reader);
      finds.more |= should_stop();
    }
  }

  RecordingFinds finds;

 private:
  void search_tick(const RecordingReader& reader) {
    if (!finds.first_tick) finds.first_tick = here_.tick;
    const TickOutput output = reader.recorded_output();
    if (query_.action.empty()) search_changes(reader.input());
    search_commands(output);
    for (const TickError& error : output.report.errors) {
      if (query_.action.empty() && error.agent && wants(*error.agent))
        add(*error.agent, "error", fmt::format("{}: {}", name_of(error.code), error.message));
    }
  }

  void search_changes(const TickInput& input) {
    for (const AgentId agent : input.despawn) {
      if (wants(agent)) add(agent, "despawn", "");
    }
    for (const Spawn& spawn : input.spawn) {
      if (wants(spawn.agent)) add(spawn.agent, "spawn", spawn.brain.is_null() ? input.names[spawn.tree] : "");
    }
  }

  void search_commands(const TickOutput& output) {
    for (const CommandBatch& batch : output.batches) {
      for (const Command& command : batch.commands) {
        if (command.action == kCancel || !wants(command.agent)) continue;
        const std::string& action = output.text_of(batch, command.action);
        if (!query_.action.empty() && !matches_pattern(action, query_.action)) continue;
        const Value args = traced_command(output, batch, command).field("args");
        add(command.agent, "command", args.as_map().empty() ? action : action + " " + to_json(args));
      }
    }
  }

  bool wants(AgentId agent) const { return !finds.more && query_.agent.value_or(agent) == agent; }

  void add(AgentId agent, std::string_view kind, std::string_view text) {
    constexpr std::size_t kLongestText = 1000;
    finds.more = finds.deeds.size() == query_.limit;
    if (!finds.more)
      finds.deeds.push_back(
          {here_.tick, here_.time, here_.clock, agent, kind, shortened(text, kLongestText)});
  }

  const RecordingQuery& query_;
  RecordedDeed here_;
};

}  // namespace

RecordingFinds search_recording(const std::string& path, const RecordingQuery& query,
                                const std::function<bool()>& should_stop) {
  RecordingSearch search(query);
  try {
    search.read(path, should_stop);
  } catch (const RecordingError& error) {
    search.finds.damage = error.what();
  }
  return std::move(search.finds);
}

Value deed_json(const RecordedDeed& deed) {
  const UnixMicros milliseconds = deed.clock / 1000;
  return json_object({{"tick", deed.tick},
                      {"time", seconds_from_micros(deed.time)},
                      {"clock", static_cast<double>(milliseconds) / 1000},
                      {"agent", deed.agent},
                      {"kind", deed.kind},
                      {"text", deed.text}});
}

}  // namespace brainyard
