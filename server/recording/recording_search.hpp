// Finds what agents did in a recording, by clock time, agent and action. It reads the file and runs nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/value/value.hpp"
#include "server/recording/recording_clock.hpp"

namespace brainyard {

struct RecordingQuery {
  std::optional<AgentId> agent;
  std::string action;  // With it, only commands are found. `*` is any text.
  UnixMicros from = 0;
  UnixMicros to = INT64_MAX;
  TickNumber after_tick = 0;
  std::size_t limit = 0;
};

struct RecordedDeed {
  TickNumber tick = 0;
  Micros time = 0;
  UnixMicros clock = 0;
  AgentId agent = 0;
  std::string_view kind;  // "spawn", "despawn", "command" or "error".
  std::string text;       // The tree, nothing, the action with its arguments, or the message.
};

struct RecordingFinds {
  std::vector<RecordedDeed> deeds;
  std::optional<TickNumber> first_tick;  // The first within the query's times, whatever happened in it.
  TickNumber last_tick = 0;              // How far it has read.
  bool more = false;                     // It stopped at the limit, or was asked to.
  std::string damage;                    // Why it could read no further, or empty.
};

// Asks `should_stop` after each tick that it has searched.
RecordingFinds search_recording(const std::string& path, const RecordingQuery& query,
                                const std::function<bool()>& should_stop);

// With `clock` in Unix seconds.
Value deed_json(const RecordedDeed& deed);

}  // namespace brainyard
