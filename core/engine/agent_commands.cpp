// An agent's commands, and the requests that await their results.
#include <fmt/core.h>

#include "core/engine/agent.hpp"
#include "core/engine/world_bytes.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// With the default limits a command then fits one frame, even as JSON escapes of six bytes each.
std::uint64_t largest_command(const Limits& limits) {
  return 8 * std::max(limits.blackboard_bytes, Limits().blackboard_bytes);
}

}  // namespace

bool Agent::count_send() const {
  if (!run_.program.counts_commands) return true;
  if (run_.workspace.commands_sent[row_] >= run_.free_commands) return count_send_past_the_free();
  ++run_.workspace.commands_sent[row_];
  return true;
}

[[gnu::noinline]] bool Agent::count_send_past_the_free() const {
  if (run_.workspace.commands_sent[row_] >= run_.limits.agent_commands) {
    report(ErrorCode::kLimit,
           fmt::format("passed the limit agent_commands ({}) in one tick", run_.limits.agent_commands));
    run_.mark_runaway(row_);
    return false;
  }
  if (!spend(price::kCommand)) return false;
  ++run_.workspace.commands_sent[row_];
  return true;
}

[[gnu::noinline]] bool Agent::check_names_and_values(Word action, std::span<const Argument> arguments) const {
  const Word known = run_.world.library->words->size();
  const auto is_text = [&](Word word) { return word < known || is_valid_utf8(run_.text_of(word)); };
  bool names_are_text = is_text(action);
  std::uint64_t bytes = run_.text_of(action).size();
  for (const Argument& argument : arguments) {
    names_are_text = names_are_text && is_text(argument.name);
    if (argument.value.is_boxed() && !fits(argument.value)) return false;
    bytes += run_.text_of(argument.name).size() + sizeof(Value) + argument.value.bytes();
    if (!argument.value.is_sendable()) {
      report(ErrorCode::kScriptError,
             fmt::format("the argument '{}' of '{}' holds infinity, NaN or invalid UTF-8",
                         run_.text_of(argument.name), run_.text_of(action)));
      return false;
    }
  }
  if (bytes > largest_command(run_.limits)) {
    report(ErrorCode::kLimit, fmt::format("a command is larger than {} bytes", largest_command(run_.limits)));
    return false;
  }
  if (!names_are_text)
    report(ErrorCode::kScriptError, "the name of a command or argument is not valid UTF-8");
  return names_are_text && (bytes <= price::kBytesInACommand || spend(bytes * price::kCommandByte));
}

[[gnu::always_inline]] inline bool Agent::may_send(Word action, std::span<const Argument> arguments) const {
  const NameTable& words = *run_.world.library->words;
  bool known = action < words.size(), numbers = true;
  for (const Argument& argument : arguments) {
    known &= argument.name < words.size();
    numbers &= __builtin_isfinite(argument.value.as_number());
  }
  const auto is_small = [&] {
    std::uint64_t bytes = words[action].size();
    for (const Argument& argument : arguments) {
      if (argument.value.is_counted() || !argument.value.is_sendable()) return false;
      bytes += words[argument.name].size() + sizeof(Value) + argument.value.bytes();
    }
    return bytes <= std::min(price::kBytesInACommand, run_.limits.blackboard_bytes);
  };
  return ((known && (numbers || is_small())) || check_names_and_values(action, arguments)) && count_send();
}

[[gnu::always_inline]] inline std::uint32_t Agent::add_detail(CommandId id,
                                                              std::span<const Argument> arguments) const {
  if (id == 0 && arguments.empty()) return 0;
  CommandBatch& batch = run_.batch;
  const auto first = static_cast<std::uint32_t>(batch.arguments.size());
  for (const Argument& argument : arguments)
    batch.arguments.push_back({argument.name, batch.store.copy(argument.value)});
  if (const std::uint32_t detail = id == 0 ? short_detail(first, arguments.size()) : 0) return detail;
  batch.details.push_back({id, first, static_cast<std::uint32_t>(arguments.size())});
  return static_cast<std::uint32_t>(batch.details.size());
}

[[gnu::flatten]] bool Agent::emit(Word action, std::span<const Argument> arguments) const {
  if (!may_send(action, arguments)) return false;
  run_.append_command(row_, action, add_detail(0, arguments));
  return true;
}

CommandId Agent::request(Word action, std::span<const Argument> arguments) const {
  std::vector<PendingCommand>& requests = run_.chunk.extras(row_).requests;
  const auto spare = std::find_if(requests.begin(), requests.end(),
                                  [](const PendingCommand& entry) { return entry.id == 0; });
  // One tick's worth for each node is the most that a tree can await; a script could go on for ever.
  if (spare == requests.end() && requests.size() >= run_.limits.agent_commands + run_.program.nodes.size()) {
    report(ErrorCode::kLimit, fmt::format("awaits more commands than the limit agent_commands ({}) allows",
                                          run_.limits.agent_commands));
    return 0;
  }
  if (!may_send(action, arguments) || !replace_bytes(0, request_bytes(arguments), "an awaited command"))
    return 0;
  const auto id = static_cast<CommandId>(++(*this)[kLastCommandId]);
  run_.append_command(row_, action, add_detail(id, arguments));

  PendingCommand& request = spare == requests.end() ? requests.emplace_back() : *spare;
  const Word known = run_.world.library->words->size();
  const auto keep = [&](Word word) {
    if (word < known) return word;
    request.own_words.push_back(run_.text_of(word));
    return static_cast<Word>(known + request.own_words.size() - 1);
  };
  request.id = id;
  request.node = node_.index;
  request.sent_at = now();
  request.status = PendingCommand::Status::kWaiting;
  request.action = keep(action);
  for (const Argument& argument : arguments)
    request.arguments.push_back({keep(argument.name), argument.value});
  return id;
}

PendingCommand* Agent::find_request(CommandId id) const {
  AgentExtras* extras = run_.chunk.find_extras(row_);
  if (!extras || id == 0) return nullptr;
  for (PendingCommand& request : extras->requests) {
    if (request.id == id && request.node == node_.index) return &request;
  }
  return nullptr;
}

PendingCommand* Agent::find_request() const {
  AgentExtras* extras = run_.chunk.find_extras(row_);
  if (!extras) return nullptr;
  PendingCommand* oldest = nullptr;
  for (PendingCommand& request : extras->requests) {
    if (request.id != 0 && request.node == node_.index && (!oldest || request.id < oldest->id))
      oldest = &request;
  }
  return oldest;
}

void Agent::release(PendingCommand& request) const {
  if (request.status == PendingCommand::Status::kWaiting)
    run_.append_command(row_, kCancel, add_detail(request.id, {}));
  run_.room().give_back(stored_bytes_of(request));
  request.id = 0;
  request.values = {};
  request.arguments.clear();
  request.own_words.clear();
}

void Agent::release_requests() const {
  while (PendingCommand* request = find_request()) release(*request);
}

}  // namespace brainyard
