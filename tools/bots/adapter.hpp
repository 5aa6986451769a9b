// A user's Lua adapter, in a state of its own. runtime/*.lua keeps its bots, connections, actions and timers.
#pragma once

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

// What an adapter tells the thread about a bot. Neither calls back into it.
class BotControls {
 public:
  virtual ~BotControls() = default;

  // It has got into the game, so its brain starts.
  virtual void play(Slot slot) = 0;
  // It has closed its last connection.
  virtual void depart(Slot slot) = 0;
};

// The functions of runtime/entries.lua, whose comments give their arguments.
enum class AdapterEntry : std::uint8_t {
  kLoad,
  kArrive,
  kLeave,
  kOpened,
  kReceived,
  kAnswered,
  kEnded,
  kBeginTick,
  kCommand,
  kCancel,
  kEndTick,
  kWatch
};

// What the module "swarm.natives" works on.
struct AdapterSurroundings {
  const RunSetup& setup;
  BotControls& controls;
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

  // Faults in the user's code are recorded, not thrown.
  void call(AdapterEntry entry, std::initializer_list<Value> arguments);

  void opened(ConnectionId id) override;
  void received(ConnectionId id, std::string_view bytes, unsigned channel) override;
  void answered(ConnectionId id, const HttpAnswer& answer) override;
  void ended(ConnectionId id, const NetFault& fault) override;

 private:
  lua_State* begin_call(AdapterEntry entry);
  void end_call();

  AdapterSurroundings surroundings_;
  std::unique_ptr<lua_State, void (*)(lua_State*)> state_;
};

}  // namespace brainyard::swarm
