#include "tests/unit/server/faults/model_redis.hpp"

#include <luajit-2.1/lua.hpp>

#include "base/files/files.hpp"
#include "server/storage/records.hpp"

namespace brainyard::faults {
namespace {

void check_lua(lua_State* lua, int status) {
  if (status == 0) return;
  fmt::print(stderr, "the model of Redis failed: {}\n", lua_tostring(lua, -1));
  std::abort();  // The server would take an exception for an outage.
}

}  // namespace

ModelRedis::ModelRedis(History& history) : history_(history), lua_(luaL_newstate(), lua_close) {
  static const std::string model = read_file("tests/unit/server/faults/redis.lua", 1 << 20).bytes;
  lua_State* const lua = lua_.get();
  luaL_openlibs(lua);
  luaJIT_setmode(lua, 0, LUAJIT_MODE_ENGINE | LUAJIT_MODE_OFF);
  check_lua(lua, luaL_loadbuffer(lua, model.data(), model.size(), "redis.lua"));
  lua_pushlstring(lua, store_script().data(), store_script().size());
  check_lua(lua, lua_pcall(lua, 1, 1, 0));
}

ScriptCaller::Answer ModelRedis::act(const char* action, const ScriptCaller::Words& words) {
  lua_State* const lua = lua_.get();
  lua_checkstack(lua, static_cast<int>(words.size()) + 4);
  lua_getfield(lua, 1, action);
  lua_pushnumber(lua, static_cast<double>(history_.now / 1ms));
  for (const std::string_view word : words) lua_pushlstring(lua, word.data(), word.size());
  check_lua(lua, lua_pcall(lua, static_cast<int>(words.size()) + 1, 1, 0));
  ScriptCaller::Answer answer(lua_objlen(lua, 2));
  for (std::size_t at = 0; at < answer.size(); ++at) {
    lua_rawgeti(lua, 2, static_cast<int>(at) + 1);
    answer[at].assign(lua_tostring(lua, 3), lua_objlen(lua, 3));
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  return answer;
}

ScriptCaller::Answer ModelRedis::call(const ScriptCaller::Words& words) {
  ScriptCaller::Answer answer = act("call", words);
  if (history_.tracing) {
    const std::string_view record = words[0] == "write" ? words[6] : "";
    const std::string_view key = words.size() > 5 && words[0] != "renew" ? words[5].substr(0, 4) : "";
    history_.note("redis", "runs",
                  fmt::format("{} {} {} {}: {}", words[0], words[1], key, record, answer[0]));
  }
  if (answer[0] == "late" || answer[0] == "lapsed" || answer[0] == "lost")
    history_.note("redis", "fences a call");
  history_.require(answer[0] != "lost" || history_.data_lost, "no loss of data is seen where there was none");
  if (answer[0] != "ok") return answer;
  if (words[0] == "take") all_takers_[std::string(words[5])] = takers_[std::string(words[5])] = words[1];
  if (words[0] == "write_drafted") history_.note("redis", "stores a checkpoint in parts");
  if (words[0].starts_with("write") || words[0] == "draft_part" || words[0] == "remove") {
    const auto taker = takers_.find(words[5]);
    history_.require(taker == takers_.end() || taker->second == words[1],
                     "only the server that took a world last can store it");
  }
  return answer;
}

void ModelRedis::deliver_a_delayed_call() {
  if (delayed_.empty()) return;
  const auto chosen = delayed_.begin() + static_cast<std::ptrdiff_t>(history_.dice.below(delayed_.size()));
  history_.note("redis", "gets a delayed call");
  call({chosen->begin(), chosen->end()});
  delayed_.erase(chosen);
}

bool ModelRedis::took_last(const std::string& server, const std::string& world) const {
  return all_takers_.at(world_key(world)).starts_with(server + "-");
}

void ModelRedis::restart() {
  act("restart", {});
  takers_.clear();
}

void ModelRedis::flush() {
  act("flush", {});
  takers_.clear();
}

}  // namespace brainyard::faults
