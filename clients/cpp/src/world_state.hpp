// What is behind a World.
#pragma once

#include <map>
#include <set>

#include "clients/cpp/src/backend.hpp"
#include "clients/cpp/src/notes.hpp"

namespace brainyard::game {

struct World::State {
  // Shared, so that a handler may replace itself.
  template <class Signature>
  using Handler = std::shared_ptr<const std::function<Signature>>;
  // At most one of them.
  struct ActionHandler {
    Handler<void(const Command&)> each;
    Handler<void(const bulk::Commands&)> many;
  };
  // Gets the reply, or else why there is none.
  using Continuation = std::function<void(Reply*, const std::optional<Notice>&)>;

  State(std::unique_ptr<Backend> target, const Options& options)
      : backend(std::move(target)), notes(options.max_events), max_in_flight(options.max_in_flight) {}

  bool can_tick() const { return backend->connected && !destroying && sent - delivered < max_in_flight; }
  bool has_ended() const { return closed || backend->failure; }
  std::uint64_t request(std::string op, Continuation then);
  void close();

  void poll();
  void deliver_notices();
  void deliver_commands();
  void deliver_commands_of(const ReplyPart& part);
  void find_handlers(const ReplyPart& part);
  void deliver_one(const ReplyPart& part, const CommandRun& run);
  void deliver_many(const ReplyPart& part, const CommandRun& run);
  bool is_gone(AgentId agent) const { return !gone.empty() && gone.contains(agent); }
  void warn_of_unhandled(AgentId agent, std::string_view action);
  void deliver_answer(Reply& answer);
  void fail_requests();

  std::unique_ptr<Backend> backend;
  Notes notes;
  std::size_t max_in_flight;
  bool destroying = false;
  bool closed = false;
  bool polling = false;

  // Counts of ticks.
  std::uint64_t sent = 0;
  std::uint64_t delivered = 0;
  // How many ticks had been sent when the agent was despawned. Their commands are not for the id's next
  // holder.
  boost::unordered_flat_map<AgentId, std::uint64_t> gone;

  // How far the handlers have got with a tick's commands. It outlasts a poll if one of them throws.
  struct Cursor {
    Reply* reply = nullptr;
    std::size_t part = 0;
    std::size_t run = 0;
    std::size_t row = 0;
  } cursor;
  std::vector<ActionHandler> handlers;  // By the names of the reply in hand.
  std::vector<NamedValue> arguments;

  ByText<ActionHandler> by_action;
  Handler<void(const Command&)> on_command;
  Handler<void(AgentId, CommandId)> on_cancel;
  Handler<void(const Notice&)> on_notice;
  bool handlers_changed = false;
  std::set<std::string> unhandled;  // The actions that have been warned of.

  std::map<std::uint64_t, Continuation> requests;
  std::uint64_t last_ref = 0;
  std::uint64_t destroy_ref = 0;
};

}  // namespace brainyard::game
