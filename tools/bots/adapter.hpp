// A user's Lua adapter, in a state of its own. runtime/*.lua keeps its bots, actions and timers.
#pragma once

#include <initializer_list>
#include <memory>

#include "core/value/ids.hpp"
#include "tools/bots/measurements.hpp"
#include "tools/bots/plan.hpp"

struct lua_State;

namespace brainyard::swarm {

using Slot = std::uint32_t;  // A bot's place in its thread.

// What an adapter can do to a bot. None of these calls back into it.
class BotControls {
 public:
  virtual ~BotControls() = default;

  virtual void write(Slot slot, std::string_view bytes) = 0;
  virtual void hang_up(Slot slot) = 0;
  virtual void set(Slot slot, std::string_view key, Value value) = 0;
  virtual void send_event(Slot slot, std::string_view name, Value data) = 0;
  virtual void end_command(Slot slot, CommandId command, bool success, Value values) = 0;
};

// The functions of runtime/entries.lua, whose comments give their arguments.
enum class AdapterEntry : std::uint8_t {
  kLoad,
  kOpened,
  kReceived,
  kBeginTick,
  kCommand,
  kCancel,
  kEndTick,
  kLeave,
  kClosed
};

class Adapter {
 public:
  // Throws, with the file and line, if the plan's adapter does not load.
  Adapter(const Plan& plan, std::uint64_t seed, BotControls& controls, Measurements& measurements);

  // Faults in the user's code are recorded, not thrown.
  void call(AdapterEntry entry, std::initializer_list<Value> arguments);

 private:
  friend struct AdapterNatives;

  BotControls& controls_;
  Measurements& measurements_;
  std::unique_ptr<lua_State, void (*)(lua_State*)> state_;
};

}  // namespace brainyard::swarm
