#include "tools/bots/adapter.hpp"

#include "base/files/files.hpp"
#include "base/log/log.hpp"
#include "core/embedded_file.hpp"
#include "core/load/decode_text.hpp"
#include "tools/bots/lua_values.hpp"

namespace brainyard {
std::span<const EmbeddedFile> swarm_runtime_files();
}

namespace brainyard::swarm {

// The module "swarm.natives".
struct AdapterNatives {
  static Adapter& adapter(lua_State* state) {
    return *static_cast<Adapter*>(lua_touserdata(state, lua_upvalueindex(1)));
  }
  static BotControls& controls(lua_State* state) { return adapter(state).controls_; }
  static Measurements& measurements(lua_State* state) { return adapter(state).measurements_; }
  static Slot slot(lua_State* state) { return static_cast<Slot>(lua_tointeger(state, 1)); }

  static int write(lua_State* state) {
    controls(state).write(slot(state), bytes_at(state, 2));
    return 0;
  }
  static int hang_up(lua_State* state) {
    controls(state).hang_up(slot(state));
    return 0;
  }
  static int set(lua_State* state) {
    controls(state).set(slot(state), bytes_at(state, 2), value_at(state, 3));
    return 0;
  }
  static int send_event(lua_State* state) {
    controls(state).send_event(slot(state), bytes_at(state, 2), value_at(state, 3));
    return 0;
  }
  // Takes the slot, the command, whether it succeeded, and any values.
  static int end_command(lua_State* state) {
    std::vector<Value> values;
    for (int index = 4; index <= lua_gettop(state); ++index) values.push_back(value_at(state, index));
    controls(state).end_command(slot(state), static_cast<CommandId>(lua_tonumber(state, 2)),
                                lua_toboolean(state, 3) != 0,
                                values.empty() ? Value() : Value::list(std::move(values)));
    return 0;
  }

  static int now(lua_State* state) {
    lua_pushnumber(state, measurements(state).now());
    return 1;
  }
  static int began(lua_State* state) {
    measurements(state).began();
    return 0;
  }
  template <void (Measurements::*note)(std::string_view, double, double)>
  static int timed(lua_State* state) {
    (measurements(state).*note)(bytes_at(state, 1), lua_tonumber(state, 2), lua_tonumber(state, 3));
    return 0;
  }
  template <void (Measurements::*note)(std::string_view)>
  static int counted(lua_State* state) {
    (measurements(state).*note)(bytes_at(state, 1));
    return 0;
  }
  static int error(lua_State* state) {
    measurements(state).error(bytes_at(state, 1), bytes_at(state, 2),
                              lua_isnoneornil(state, 3) ? "" : bytes_at(state, 3));
    return 0;
  }
  static int log(lua_State* state) {
    static LimitedLog limited(20, 200);
    limited.write(LogLevel::kInfo, bytes_at(state, 1));
    return 0;
  }

  // Gives a Lua file as UTF-8.
  static int read_source(lua_State* state) {
    constexpr std::uint64_t kMostBytes = 16 << 20;
    const std::string file(bytes_at(state, 1));
    const FileContent content = read_file(file, kMostBytes);
    if (!content.error.empty()) throw std::runtime_error("the adapter " + file + " " + content.error);
    Diagnostics problems;
    const std::optional<std::string> text = decode_text(content.bytes, file, problems);
    if (!text) throw std::runtime_error(to_string(problems.back()));
    push_bytes(state, *text);
    return 1;
  }

  // Takes the Adapter, and returns the entries.
  static int boot(lua_State* state) {
    const luaL_Reg natives[] = {{"write", guarded<write>},
                                {"hang_up", hang_up},
                                {"set", guarded<set>},
                                {"send_event", guarded<send_event>},
                                {"end_command", guarded<end_command>},
                                {"now", now},
                                {"began", began},
                                {"answered", guarded<timed<&Measurements::answered>>},
                                {"unanswered", guarded<timed<&Measurements::unanswered>>},
                                {"untimed", guarded<counted<&Measurements::untimed>>},
                                {"failed", guarded<counted<&Measurements::failed>>},
                                {"error", guarded<error>},
                                {"log", guarded<log>},
                                {"read_source", guarded<read_source>},
                                {"pack", guarded<pack_values>},
                                {"unpack", guarded<unpack_values>},
                                {"to_json", guarded<encode_json>},
                                {"from_json", guarded<decode_json>},
                                {"integer", guarded<integer_from_digits>},
                                {nullptr, nullptr}};
    luaL_openlibs(state);
    prepare_lua_values(state);
    lua_getglobal(state, "package");
    lua_getfield(state, -1, "loaded");
    lua_newtable(state);
    lua_pushvalue(state, 1);
    luaL_setfuncs(state, natives, 1);
    lua_setfield(state, -2, "swarm.natives");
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
};

Adapter::Adapter(const Plan& plan, std::uint64_t seed, BotControls& controls, Measurements& measurements)
    : controls_(controls), measurements_(measurements), state_(luaL_newstate(), lua_close) {
  lua_State* state = state_.get();
  if (!state) throw std::bad_alloc();
  lua_pushcfunction(state, AdapterNatives::boot);
  lua_pushlightuserdata(state, this);
  if (lua_pcall(state, 1, 1, 0) != 0) throw std::runtime_error(std::string(bytes_at(state, -1)));
  call(AdapterEntry::kLoad, {Value::string(plan.adapter), Value::number(plan.timeout),
                             Value::number(1 / plan.hz), Value::number(static_cast<double>(seed))});
}

void Adapter::call(AdapterEntry entry, std::initializer_list<Value> arguments) {
  lua_State* state = state_.get();
  lua_rawgeti(state, 1, static_cast<int>(entry) + 1);
  for (const Value& argument : arguments) push_value(state, argument);
  if (lua_pcall(state, static_cast<int>(arguments.size()), 0, 0) != 0)
    throw std::runtime_error(std::string(bytes_at(state, -1)));
}

}  // namespace brainyard::swarm
