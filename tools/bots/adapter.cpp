#include "tools/bots/adapter.hpp"

#include "base/text/json_fields.hpp"
#include "core/embedded_file.hpp"
#include "tools/bots/adapter_natives.hpp"
#include "tools/bots/codecs/big_integers.hpp"
#include "tools/bots/codecs/codecs.hpp"

namespace brainyard {
std::span<const EmbeddedFile> swarm_runtime_files();
}

namespace brainyard::swarm {
namespace {

// Takes the AdapterSurroundings, and returns the entries.
int boot_adapter(lua_State* state) {
  luaL_openlibs(state);
  prepare_big_integers(state);
  lua_getglobal(state, "package");
  lua_getfield(state, -1, "loaded");
  push_adapter_natives(state, *static_cast<AdapterSurroundings*>(lua_touserdata(state, 1)));
  lua_setfield(state, -2, "swarm.natives");
  lua_newtable(state);
  for (const luaL_Reg* functions : {kJsonFunctions, kPackFunctions, kMsgpackFunctions, kProtobufFunctions,
                                    kZlibFunctions, kTextFunctions, kCryptoFunctions})
    luaL_setfuncs(state, functions, 0);
  lua_pushlightuserdata(state, nullptr);
  lua_setfield(state, -2, "null");
  lua_setfield(state, -2, "swarm.codecs");
  lua_getfield(state, -2, "preload");
  for (const EmbeddedFile& file : swarm_runtime_files()) {
    const std::string name = "swarm." + std::string(file.path.substr(0, file.path.rfind('.')));
    if (luaL_loadbuffer(state, file.content.data(), file.content.size(), ("=" + name).c_str()) != 0)
      return lua_error(state);
    lua_setfield(state, -2, name.c_str());
  }
  lua_getfield(state, -1, "swarm.entries");
  lua_call(state, 0, 1);
  return 1;
}

}  // namespace

Adapter::Adapter(const AdapterSurroundings& surroundings, std::uint64_t seed)
    : surroundings_(surroundings), state_(luaL_newstate(), lua_close) {
  surroundings_.events = this;
  lua_State* state = state_.get();
  if (!state) throw std::bad_alloc();
  lua_pushcfunction(state, boot_adapter);
  lua_pushlightuserdata(state, &surroundings_);
  if (lua_pcall(state, 1, 1, 0) != 0) throw std::runtime_error(std::string(bytes_at(state, -1)));
  const RunSetup& setup = surroundings.setup;
  call("load", {json_object({{"file", setup.plan.adapter},
                             {"target", url_value(setup.target)},
                             {"vars", setup.plan.vars},
                             {"timeout", setup.plan.timeout},
                             {"tick_seconds", 1 / setup.plan.hz},
                             {"seed", static_cast<double>(seed)}})});
}

// Between calls, the stack holds only the table of entries.
lua_State* Adapter::begin_call(const char* entry) {
  lua_getfield(state_.get(), 1, entry);
  return state_.get();
}

void Adapter::end_call() {
  lua_State* state = state_.get();
  if (lua_pcall(state, lua_gettop(state) - 2, 0, 0) != 0)
    throw std::runtime_error(std::string(bytes_at(state, -1)));
}

void Adapter::call(const char* entry, std::initializer_list<Value> arguments) {
  lua_State* state = begin_call(entry);
  for (const Value& argument : arguments) push_value(state, argument);
  end_call();
}

void Adapter::opened(ConnectionId id) { call("opened", {Value::unsigned_integer(id)}); }

void Adapter::received(ConnectionId id, std::string_view bytes, unsigned channel) {
  surroundings_.measurements.results.bytes_received += bytes.size();
  lua_State* state = begin_call("received");
  lua_pushnumber(state, static_cast<double>(id));
  push_bytes(state, bytes);
  lua_pushnumber(state, channel);
  end_call();
}

void Adapter::answered(ConnectionId id, const HttpAnswer& answer) {
  const auto as_pair = [](const auto& header) {
    return Value::list({Value::string(header.first), Value::string(header.second)});
  };
  call("answered",
       {Value::unsigned_integer(id), Value::number(answer.status), json_list(answer.headers, as_pair),
        Value::string(answer.body), Value::boolean(answer.keeps_alive)});
}

void Adapter::ended(ConnectionId id, const NetFault& fault) {
  call("ended", {Value::unsigned_integer(id), Value::string(fault.kind), Value::string(fault.detail)});
}

}  // namespace brainyard::swarm
