// A `commands` reply read back into a TickOutput, from a checkpoint.
#pragma once

#include <optional>
#include <string_view>

#include "core/engine/tick_output.hpp"

namespace brainyard {

// Every part of the reply adds to one batch, which has all names as its own words.
struct ReceivedCommands {
  TickOutput output;
  std::optional<TickNumber> durable;

  ReceivedCommands() {
    output.words = std::make_shared<const NameTable>();
    output.batches.resize(1);
  }

  CommandBatch& batch() { return output.batches.front(); }
  const CommandBatch& batch() const { return output.batches.front(); }

  // The command's arguments are the batch's last `argument_count`.
  void add(AgentId agent, Word action, CommandId id, std::uint32_t argument_count) {
    CommandBatch& into = batch();
    std::uint32_t detail = 0;
    if (id != 0 || argument_count != 0) {
      into.details.push_back(
          {id, static_cast<std::uint32_t>(into.arguments.size() - argument_count), argument_count});
      detail = static_cast<std::uint32_t>(into.details.size());
    }
    into.commands.push_back({agent, action, detail});
  }
};

// A code from a newer server reads as script_error.
inline ErrorCode error_code_named(std::string_view name) {
  using enum ErrorCode;
  for (const ErrorCode code :
       {kUnknownAgent, kDuplicateAgent, kUnknownTree, kLimit, kBudgetExceeded, kBadBrain, kBadValue}) {
    if (name_of(code) == name) return code;
  }
  return kScriptError;
}

namespace protobuf {

// Adds one Commands message. Throws DecodeError.
void decode_commands(std::string_view bytes, ReceivedCommands& received);

}  // namespace protobuf
}  // namespace brainyard
