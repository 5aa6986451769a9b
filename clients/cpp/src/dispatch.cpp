// Runs a world's handlers.
#include <cstdio>

#include "clients/cpp/src/arguments.hpp"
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
  // A handler that the game has replaced must not outlive this.
  const std::unique_ptr<State, void (*)(State*)> at_exit(this, [](State* state) { state->handlers.clear(); });
  handlers_changed = true;
  for (; cursor.run < part.commands.runs.size(); ++cursor.run, cursor.row = 0) {
    const CommandRun& run = part.commands.runs[cursor.run];
    while (cursor.row < run.agents.size() && !closed) {
      if (std::exchange(handlers_changed, false)) find_handlers(part);
      if (is_gone(run.agents[cursor.row])) {
        ++cursor.row;
      } else {
        handlers[run.action].many ? deliver_many(part, run) : deliver_one(part, run);
      }
    }
  }
}

void World::State::find_handlers(const ReplyPart& part) {
  handlers.resize(part.names.size());
  for (std::size_t name = 1; name < handlers.size(); ++name) {
    const auto own = by_action.find(part.names[name]);
    const bool has_own = own != by_action.end() && (own->second.each || own->second.many);
    handlers[name] = has_own ? own->second : ActionHandler{on_command, nullptr};
  }
}

void World::State::deliver_one(const ReplyPart& part, const CommandRun& run) {
  const std::size_t row = cursor.row++;
  const AgentId agent = run.agents[row];
  const CommandId id = run.ids ? run.ids[row] : 0;
  if (run.action == 0) {
    if (const auto handler = on_cancel) (*handler)(agent, id);
  } else if (const auto& handler = handlers[run.action].each) {
    const std::span<const bulk::Argument> columns = part.commands.arguments_of(run);
    if (arguments.size() < columns.size()) arguments.resize(columns.size());
    for (std::size_t at = 0; at < columns.size(); ++at) {
      arguments[at].name = bulk::ArgumentAccess::name_of(columns[at]);
      bulk::ArgumentAccess::read(columns[at], run.first_row + row, arguments[at].value);
    }
    (*handler)({agent, part.names[run.action], {{arguments.data(), columns.size()}}, id});
  } else if (id != 0) {
    warn_of_unhandled(agent, part.names[run.action]);
  }
}

// As many as there are before an agent that has been despawned.
void World::State::deliver_many(const ReplyPart& part, const CommandRun& run) {
  const std::size_t first = cursor.row;
  if (gone.empty()) cursor.row = run.agents.size();
  while (cursor.row < run.agents.size() && !is_gone(run.agents[cursor.row])) ++cursor.row;
  bulk::Commands commands;
  commands.action = part.names[run.action];
  commands.agents = run.agents.subspan(first, cursor.row - first);
  if (run.ids) commands.ids = {run.ids + first, commands.size()};
  bulk::ArgumentAccess::set_arguments(commands, part.commands.arguments_of(run), run.first_row + first);
  (*handlers[run.action].many)(commands);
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
