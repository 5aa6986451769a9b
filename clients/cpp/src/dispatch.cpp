// Runs a world's handlers.
#include <cstdio>

#include "clients/cpp/src/world_state.hpp"

namespace brainyard::game {

void World::State::poll() {
  if (polling) throw std::logic_error("a handler may not call poll, wait or step");
  polling = true;
  const std::unique_ptr<bool, void (*)(bool*)> at_exit(&polling, [](bool* flag) { *flag = false; });
  backend->begin_poll();
  // A handler that ticks an engine's world is answered at once, and must not keep this going for ever.
  const std::uint64_t last = sent;
  while (!closed) {
    if (cursor.reply) deliver_commands();
    deliver_notices();
    if (closed || delivered > last) break;
    Reply* const reply = backend->next();
    if (!reply) break;
    if ((*reply)[0].op == protobuf::ReplyField::kCommands) {
      cursor = {reply};
      deliver_notices();
    } else {
      deliver_answer(*reply);
    }
  }
  // The reply to the closing was lost, and the world is gone: all is as it should be.
  if (destroying && backend->failure && backend->failure->code == "state_lost") {
    backend->failure.reset();
    std::erase_if(backend->notices, [](const Notice& notice) { return notice.code == "state_lost"; });
    closed = true;
    const auto destroy = requests.extract(destroy_ref);
    if (destroy) destroy.mapped()(nullptr, std::nullopt);
  }
  deliver_notices();
  if (has_ended()) fail_requests();
}

void World::State::deliver_notices() {
  while (!backend->notices.empty()) {
    const Notice notice = std::move(backend->notices.front());
    backend->notices.pop_front();
    if (const auto handler = on_notice) {
      (*handler)(notice);
    } else if (notice.code != "connected") {
      const std::string agent = notice.agent ? "agent " + std::to_string(*notice.agent) + ": " : "";
      std::fprintf(stderr, "brainyard: %s: %s%s\n", notice.code.c_str(), agent.c_str(),
                   notice.message.c_str());
    }
  }
}

void World::State::deliver_commands() {
  Reply& reply = *cursor.reply;
  for (; cursor.part < reply.size(); cursor = {&reply, cursor.part + 1})
    deliver_commands_of(reply[cursor.part]);
  cursor = {};
  ++delivered;
  if (!gone.empty()) {
    boost::unordered::erase_if(gone, [this](const auto& entry) { return entry.second <= delivered; });
    if (gone.empty()) gone = decltype(gone)();
  }
  if (closed) return;
  for (std::size_t part = 0; part < reply.size(); ++part) {
    for (Notice& error : reply[part].errors) {
      // Values given to an agent that has left would otherwise be remembered for ever.
      if (error.code == "unknown_agent" && error.agent) notes.agents.erase_if_all_sent(*error.agent);
      backend->notices.push_back(std::move(error));
    }
  }
  if (const std::uint64_t count = reply[0].errors_left_out)
    backend->notices.push_back({"errors_left_out", std::to_string(count) + " more errors in this tick"});
}

void World::State::deliver_commands_of(const ReplyPart& part) {
  std::vector<Handler<void(const Command&)>> handlers(part.names.size());
  handlers_changed = true;
  while (cursor.command < part.agents.size() && !closed) {
    if (std::exchange(handlers_changed, false)) {
      for (std::size_t name = 0; name < handlers.size(); ++name) {
        const auto own = by_action.find(part.names[name]);
        handlers[name] = own != by_action.end() && own->second ? own->second : on_command;
      }
    }
    const std::size_t at = cursor.command++;
    const std::size_t count = part.argument_counts.empty() ? 0 : part.argument_counts[at];
    const std::size_t first = std::exchange(cursor.argument, cursor.argument + count);
    const AgentId agent = part.agents[at];
    if (!gone.empty() && gone.contains(agent)) continue;
    const CommandId id = part.ids.empty() ? 0 : part.ids[at];
    const std::uint32_t action = part.actions[at];
    if (action == 0) {
      if (const auto handler = on_cancel) (*handler)(agent, id);
    } else if (handlers[action]) {
      if (arguments.size() < count) arguments.resize(count);
      for (std::size_t index = 0; index < count; ++index) {
        arguments[index].name = part.names[part.argument_keys[first + index]];
        arguments[index].value = part.argument_values[first + index];
      }
      (*handlers[action])({agent, part.names[action], {{arguments.data(), count}}, id});
    } else if (id != 0) {
      warn_of_unhandled(agent, part.names[action]);
    }
  }
}

void World::State::warn_of_unhandled(AgentId agent, std::string_view action) {
  constexpr std::size_t kMostWarnings = 100;  // Scripts can make up any number of actions.
  if (unhandled.size() == kMostWarnings || !unhandled.emplace(action).second) return;
  backend->notices.push_back(
      {"unhandled_command", "nothing handles the awaited command " + std::string(action), agent});
}

void World::State::deliver_answer(Reply& answer) {
  const auto request = requests.extract(answer[0].ref);
  if (!request) return;
  const bool refused = answer[0].op == protobuf::ReplyField::kError;
  if (request.key() == destroy_ref) {
    destroying = false;
    if (!refused) close();
  }
  request.mapped()(refused ? nullptr : &answer, refused ? std::optional(answer[0].refusal) : std::nullopt);
}

void World::State::fail_requests() {
  while (!requests.empty()) {
    const auto request = requests.extract(requests.begin());
    request.mapped()(nullptr, backend->failure.value_or(Notice{"closed", "the world has been closed"}));
  }
}

std::uint64_t World::State::request(std::string op, Continuation then) {
  requests.emplace(++last_ref, std::move(then));
  if (!has_ended()) backend->send_request(last_ref, std::move(op));
  return last_ref;
}

void World::State::close() {
  closed = true;
  backend->close();
  backend->notices.clear();
}

}  // namespace brainyard::game
