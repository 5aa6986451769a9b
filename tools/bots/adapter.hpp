// A user's Lua adapter, in a state of its own. runtime/*.lua keeps its bots, connections, actions and timers.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <unordered_map>

#include "core/value/ids.hpp"
#include "tools/bots/brains.hpp"
#include "tools/bots/measurements.hpp"
#include "tools/bots/net/transports.hpp"
#include "tools/bots/packet_log.hpp"
#include "tools/bots/run_setup.hpp"

struct lua_State;

namespace brainyard::swarm {

using Slot = std::uint32_t;  // A bot's place in its thread.

// What the module "swarm.natives" works on.
struct AdapterSurroundings {
  const RunSetup& setup;
  // Neither of these two calls back into the adapter.
  std::function<void(Slot)> play;    // The bot has got into the game, so its brain starts.
  std::function<void(Slot)> depart;  // It has closed its last connection.
  BotBrains& brains;
  Measurements& measurements;
  PacketLog& packets;
  EventLoop& loop;
  ConnectionEvents* events = nullptr;                                         // The Adapter fills this in.
  std::unordered_map<ConnectionId, std::shared_ptr<Connection>> connections;  // By the adapter's numbers.
};

class Adapter final : public ConnectionEvents {
 public:
  // Throws, with the file and line, if the plan's adapter does not load.
  Adapter(const AdapterSurroundings& surroundings, std::uint64_t seed);

  // Calls a function of runtime/entries.lua. Faults in the user's code are recorded, not thrown.
  void call(const char* entry, std::initializer_list<Value> arguments);

  void opened(ConnectionId id) override;
  void received(ConnectionId id, std::string_view bytes, unsigned channel) override;
  void answered(ConnectionId id, const HttpAnswer& answer) override;
  void ended(ConnectionId id, const NetFault& fault) override;

 private:
  lua_State* begin_call(const char* entry);
  void end_call();

  AdapterSurroundings surroundings_;
  std::unique_ptr<lua_State, void (*)(lua_State*)> state_;
};

}  // namespace brainyard::swarm
