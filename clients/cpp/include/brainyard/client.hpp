// A game's side of one world of agents. docs/clients.md says how it behaves.
#pragma once

#include <chrono>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "brainyard/bulk.hpp"
#include "brainyard/value.hpp"

namespace brainyard::game {

using AgentId = std::uint64_t;
using EntityId = std::uint64_t;
using CommandId = std::uint64_t;

// A variable's name, looked up once instead of in every call. It suits any world and lasts as long as the
// program, so give names that come and go as plain text.
class Key {
 public:
  explicit Key(std::string_view name);

  std::string_view name() const { return name_; }
  std::uint32_t index() const { return index_; }

 private:
  std::string_view name_;
  std::uint32_t index_;
};

struct NamedValue {
  std::string_view name;
  Value value;
};

struct Arguments : std::span<const NamedValue> {
  // Null if there is none of that name.
  const Value& operator[](std::string_view name) const;
  Value to_map() const;
};

// `action` and `args` last until the handler returns. Copy the values that you keep.
struct Command {
  AgentId agent = 0;
  std::string_view action;
  Arguments args;
  CommandId id = 0;  // If not 0, the brain awaits a result().
};

struct Notice {
  std::string code;  // Such as "disconnected" or "script_error".
  std::string message;
  std::optional<AgentId> agent = {};
};

// The world has failed for good, or has been closed.
struct Failure : std::runtime_error {
  explicit Failure(Notice cause)
      : runtime_error(cause.code + ": " + cause.message), notice(std::move(cause)) {}

  Notice notice;
};

// The answer to a request: `value` means nothing if there is a `failure`.
template <class T>
struct Answer {
  T value = {};
  std::optional<Notice> failure = {};
};

struct Awaited {
  CommandId id = 0;
  std::string action;
  Value args;  // A map.
};

struct ListedAgent {
  AgentId agent = 0;
  std::string tree;
  std::vector<Awaited> awaiting;
};

struct Spawn {
  std::vector<std::pair<std::string, Value>> vars = {};
  std::string group = {};
  std::uint32_t every = 1;
};

// What is left empty stays as it is.
struct Control {
  std::optional<std::string> tree = {};
  std::optional<bool> enabled = {};
  std::optional<bool> paused = {};
  std::optional<std::string> group = {};  // "" leaves the group.
  std::optional<std::uint32_t> every = {};
  bool reset = false;
};

// The files are PEM.
struct Tls {
  std::string ca_file = {};      // By default, the system's authorities.
  std::string server_name = {};  // By default, the host of the address that you gave.
  std::string cert_file = {};    // For a server that asks for the client's certificate.
  std::string key_file = {};
};

struct Options {
  std::vector<std::string> addresses = {};  // By default $BRAINYARD_ADDRESS, or else 127.0.0.1:7400.
  bool resume = false;
  std::uint64_t seed = 0;
  std::string token = {};
  std::optional<Tls> tls = {};
  std::chrono::duration<double> timeout = std::chrono::seconds(10);
  std::size_t max_in_flight = 4;
  std::size_t buffer_bytes = std::size_t{64} << 20;
  std::size_t max_events = 100000;
};

// One thread uses it at a time. Only step() and wait() wait for the network. A call with a name, value or
// time that the protocol cannot carry throws std::invalid_argument, and changes nothing.
class World {
 public:
  explicit World(std::string_view name, const Options& options = {});
  World(World&&) noexcept;
  World& operator=(World&&) noexcept;
  ~World();

  // Changes. They are notes for the next tick.
  void spawn(AgentId agent, std::string_view tree, const Spawn& details = {});
  void import_brain(AgentId agent, std::string_view brain, const Spawn& details = {});
  void despawn(AgentId agent);
  void control(AgentId agent, const Control& change);
  // Sends nothing if that is the value that you last gave. Quickest with agents in the order of their
  // spawning.
  void set(AgentId agent, const Key& key, const Value& value);
  void set(AgentId agent, std::string_view key, const Value& value);
  // set() for each agent, with the value at the same index.
  void set_column(std::span<const AgentId> agents, const Key& key, std::span<const double> values);
  void set_column(std::span<const AgentId> agents, const Key& key, std::span<const float> values);
  void set_column(std::span<const AgentId> agents, const Key& key, std::span<const std::int32_t> values);
  void set_column(std::span<const AgentId> agents, const Key& key, std::span<const std::uint64_t> values);
  // Always sends: for a key that the brain writes too.
  void overwrite(AgentId agent, const Key& key, const Value& value);
  void overwrite(AgentId agent, std::string_view key, const Value& value);
  void set_shared(std::string_view key, const Value& value);
  void set_entity(EntityId id, const Key& key, const Value& value);
  void set_entity(EntityId id, std::string_view key, const Value& value);
  void forget(EntityId id);
  void result(AgentId agent, CommandId id, bool success, const std::vector<Value>& values = {});
  // Each is false, and drops the event, if max_events are waiting.
  bool emit(std::string_view name, const Value& data = {});
  bool emit_to(AgentId agent, std::string_view name, const Value& data = {});
  bool emit_to_group(std::string_view group, std::string_view name, const Value& data = {});

  // The same for many at once, from the game's own arrays, with the ids in any order. Each column has a row
  // for each id. The first two always send, as overwrite() does.
  void set_many(bulk::Ids agents, const std::vector<bulk::Column>& columns);
  void set_entities(bulk::Ids ids, const std::vector<bulk::Column>& columns);
  // The columns are each result's values, in order. Their keys are ignored.
  void result_many(bulk::Ids agents, bulk::Ids ids, bulk::AnyArray successes,
                   const std::vector<bulk::Column>& values = {});
  // Each event's data is a map of the columns that are not null in its row. False, and it drops them all, if
  // more than max_events would be waiting.
  bool emit_many(std::string_view name, bulk::Ids agents, const std::vector<bulk::Column>& data = {});

  // Handlers. They run inside poll(), wait() and step(), which they may not call. An exception from one
  // passes to the caller, and the next poll() carries on after that command.
  void on(std::string_view action, std::function<void(const Command&)> handler);
  // In place of on(): it gets the action's commands many at a time. After an exception, the next poll()
  // carries on after all of those.
  void on_many(std::string_view action, std::function<void(const bulk::Commands&)> handler);
  void on_command(std::function<void(const Command&)> handler);  // For the actions that have none.
  void on_cancel(std::function<void(AgentId, CommandId)> handler);
  void on_notice(std::function<void(const Notice&)> handler);

  // Sends the notes as a tick at this game time, in seconds. False, and they stay, if it cannot go now.
  bool tick(double time);
  // Runs the handlers for what has arrived.
  void poll();
  // Polls until the world is open and every tick and request has its answer. False if it failed first, or
  // `longest` passed.
  bool wait(std::chrono::duration<double> longest);
  // Waits until it can tick, ticks, and waits for every answer. Throws Failure.
  void step(double time);

  // Requests. They follow the ticks already sent, and are answered as handlers are run.
  using Brains = std::vector<std::optional<std::string>>;
  void export_brains(std::span<const AgentId> agents, std::function<void(Answer<Brains>)> done);
  void list(std::function<void(Answer<std::vector<ListedAgent>>)> done);
  // Deletes the world from the server and its store, and then closes.
  void destroy(std::function<void(std::optional<Notice> failure)> done = {});
  // Hangs up, as the destructor does. The world stays on the server.
  void close();

  bool connected() const;
  const std::optional<Notice>& failure() const;
  // Of the last tick sent; at first, of the world as it was opened.
  std::uint64_t tick_number() const;
  double time() const;
  // Ticks whose commands are still to come.
  std::size_t in_flight() const;

 private:
  friend class Engine;
  struct State;
  explicit World(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace brainyard::game
