// Tick outputs made by hand.
#pragma once

#include "tests/unit/proto/wire_helpers.hpp"

namespace brainyard::test {

struct PlannedCommand {
  AgentId agent = 0;
  std::optional<std::string> action;  // Nothing for a cancellation.
  CommandId id = 0;
  std::vector<std::pair<std::string, Value>> arguments;
};

// "move_to", "wander" and "target" are the version's words; any other name is its batch's own.
inline TickOutput output_of(const std::vector<PlannedCommand>& commands, std::size_t batch_size = 1000) {
  const auto words = std::make_shared<NameTable>();
  for (const char* word : {"unused", "move_to", "wander", "target"}) words->intern(word);
  TickOutput output{3, 1500000, "abc", words};
  for (std::size_t index = 0; index < commands.size(); ++index) {
    if (index % batch_size == 0) output.batches.emplace_back();
    CommandBatch& batch = output.batches.back();
    const auto word_of = [&](const std::string& name) {
      return words->find(name) ? *words->find(name) : words->size() + batch.own_words.intern(name);
    };
    const PlannedCommand& planned = commands[index];
    Command command{planned.agent, planned.action ? word_of(*planned.action) : kCancel, 0};
    if (planned.id != 0 || !planned.arguments.empty()) {
      batch.details.push_back({planned.id, static_cast<std::uint32_t>(batch.arguments.size()),
                               static_cast<std::uint32_t>(planned.arguments.size())});
      command.detail = static_cast<std::uint32_t>(batch.details.size());
    }
    for (const auto& [name, value] : planned.arguments) batch.arguments.push_back({word_of(name), value});
    batch.commands.push_back(command);
  }
  output.batches.emplace_back();
  return output;
}

inline TickOutput small_output() {
  return output_of(
      {{5, "wander"}, {7, {}, 1}, {7, "move_to", 2, {{"target", Value::integer(9)}}}, {8, "wander"}});
}

inline std::string bytes_of(Encoding encoding, const TickOutput& output, WireLimits limits = {}) {
  std::string bytes;
  encode_commands(encoding, {{}, "forest", output}, limits, bytes);
  return bytes;
}

inline std::string bytes_of(Encoding encoding, const Reply& reply, WireLimits limits = {}) {
  std::string bytes;
  encode_reply(encoding, reply, limits, bytes);
  return bytes;
}

}  // namespace brainyard::test
