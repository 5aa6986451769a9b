// The real store.lua, running on a model of Redis that can forget what it had not synced.
#pragma once

#include <memory>
#include <vector>

#include "server/storage/redis/store_script.hpp"
#include "tests/unit/server/faults/history.hpp"

struct lua_State;

namespace brainyard::faults {

class ModelRedis {
 public:
  explicit ModelRedis(History& history);

  ScriptCaller::Answer call(const ScriptCaller::Words& words);
  // A call that was given up on, and is still on its way.
  void delay(const ScriptCaller::Words& words) { delayed_.emplace_back(words.begin(), words.end()); }
  void deliver_a_delayed_call();

  // Whether no other server has been given the world since this one was, even if Redis has forgotten that.
  bool took_last(const std::string& server, const std::string& world) const;

  void sync() { act("sync", {}); }
  // It comes back with what it last synced.
  void restart();
  void flush();

 private:
  ScriptCaller::Answer act(const char* action, const ScriptCaller::Words& words);

  History& history_;
  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_;
  std::vector<std::vector<std::string>> delayed_;
  // The lease that last took each world: ever, and since Redis last lost anything.
  std::map<std::string, std::string> all_takers_;
  std::map<std::string, std::string, std::less<>> takers_;
};

}  // namespace brainyard::faults
