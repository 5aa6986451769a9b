#include "tools/bots/adapter_natives.hpp"

#include "base/files/files.hpp"
#include "base/log/log.hpp"
#include "base/text/json_fields.hpp"
#include "core/load/decode_text.hpp"
#include "tools/bots/codecs/lua_values.hpp"

namespace brainyard::swarm {
namespace natives {
namespace {

AdapterSurroundings& around(lua_State* state) {
  return *static_cast<AdapterSurroundings*>(lua_touserdata(state, lua_upvalueindex(1)));
}

std::uint64_t whole_at(lua_State* state, int index) {
  return static_cast<std::uint64_t>(lua_tonumber(state, index));
}

// Connections. Each of these takes the connection's number first.

Connection& connection_at(lua_State* state) { return *around(state).connections.at(whole_at(state, 1)); }

OpenConnection& transport_for(std::string_view scheme) {
  if (scheme == "ws" || scheme == "wss") return open_websocket;
  if (scheme == "http" || scheme == "https") return open_http;
  if (scheme == "udp") return open_udp;
  if (scheme == "kcp") return open_kcp;
  if (scheme == "enet") return open_enet;
  return open_stream;
}

HttpHeaders headers_in(const Value& pairs) {
  HttpHeaders headers;
  for (const Value& pair : pairs.as_list())
    headers.emplace_back(pair.as_list()[0].as_string(), pair.as_list()[1].as_string());
  return headers;
}

int open(lua_State* state) {
  const Value options = value_at(state, 3);
  const auto whole = [&](std::string_view name) { return options.field(name).to_unsigned().value_or(0); };
  const RunSetup& setup = around(state).setup;
  Destination destination{.url = parse_game_url(bytes_at(state, 2)),
                          .tls = setup.tls,
                          .server_name = std::string(options.field("server_name").as_string()),
                          .headers = headers_in(options.field("headers")),
                          .limit = whole("limit"),
                          .timeout = setup.plan.timeout,
                          .conv = static_cast<std::uint32_t>(whole("conv")),
                          .mtu = whole("mtu"),
                          .channels = whole("channels"),
                          .data = static_cast<std::uint32_t>(whole("data")),
                          .checksum = options.field("checksum").is_true(),
                          .compress = options.field("compress").is_true()};
  if (destination.server_name.empty()) destination.server_name = destination.url.address.host;
  const ConnectionId id = whole_at(state, 1);
  around(state).connections.emplace(
      id, transport_for(destination.url.scheme)(around(state).loop, *around(state).events, id, destination));
  return 0;
}

// Then the bytes, whether they are text, whether they are reliable, and the channel.
int send(lua_State* state) {
  const std::string_view bytes = bytes_at(state, 2);
  const SendOptions options{lua_toboolean(state, 3) != 0, lua_toboolean(state, 4) != 0,
                            static_cast<std::uint8_t>(lua_tointeger(state, 5))};
  connection_at(state).send(bytes, options);
  around(state).measurements.results.bytes_sent += bytes.size();
  return 0;
}

// Then the method, the path, the headers and the body.
int ask(lua_State* state) {
  const HttpQuestion question{std::string(bytes_at(state, 2)), std::string(bytes_at(state, 3)),
                              headers_in(value_at(state, 4)), std::string(bytes_at(state, 5))};
  connection_at(state).ask(question);
  around(state).measurements.results.bytes_sent += question.body.size();
  return 0;
}

int has_reached_server(lua_State* state) {
  lua_pushboolean(state, connection_at(state).has_reached_server());
  return 1;
}

// Also for one that has ended.
int close(lua_State* state) {
  if (const auto entry = around(state).connections.extract(whole_at(state, 1))) entry.mapped()->close();
  return 0;
}

// Bots, by their slots.

template <std::function<void(Slot)> AdapterSurroundings::*tell>
int control(lua_State* state) {
  (around(state).*tell)(static_cast<Slot>(whole_at(state, 1)));
  return 0;
}

// Brains, by their bots' ids.

template <void (BotBrains::*tell)(AgentId, std::string_view, Value)>
int tell_brain(lua_State* state) {
  (around(state).brains.*tell)(whole_at(state, 1), bytes_at(state, 2), value_at(state, 3));
  return 0;
}

// Then the command, whether it succeeded, and any values.
int end_command(lua_State* state) {
  std::vector<Value> values;
  for (int index = 4; index <= lua_gettop(state); ++index) values.push_back(value_at(state, index));
  around(state).brains.end_command(whole_at(state, 1), static_cast<CommandId>(whole_at(state, 2)),
                                   lua_toboolean(state, 3) != 0,
                                   values.empty() ? Value() : Value::list(std::move(values)));
  return 0;
}

EntityId entity_at(lua_State* state, int index) {
  const std::optional<std::uint64_t> id = value_at(state, index).to_unsigned();
  if (!id) throw std::runtime_error("an entity's id must be an integer from 0 to 2^64 - 1");
  return *id;
}

int see(lua_State* state) {
  around(state).brains.see(entity_at(state, 1), value_at(state, 2));
  return 0;
}

int forget(lua_State* state) {
  around(state).brains.forget(entity_at(state, 1));
  return 0;
}

// Measurements.

int now(lua_State* state) {
  lua_pushnumber(state, around(state).measurements.now());
  return 1;
}

int began(lua_State* state) {
  around(state).measurements.began();
  return 0;
}

template <void (Measurements::*note)(std::string_view, double, double)>
int timed(lua_State* state) {
  (around(state).measurements.*note)(bytes_at(state, 1), lua_tonumber(state, 2), lua_tonumber(state, 3));
  return 0;
}

template <void (Measurements::*note)(std::string_view)>
int counted(lua_State* state) {
  (around(state).measurements.*note)(bytes_at(state, 1));
  return 0;
}

int error(lua_State* state) {
  around(state).measurements.error(bytes_at(state, 1), bytes_at(state, 2), optional_bytes_at(state, 3));
  return 0;
}

int count(lua_State* state) {
  around(state).measurements.add_to_counter(bytes_at(state, 1), lua_tonumber(state, 2));
  return 0;
}

// Takes the bot's id, the time, whether it was sent, the connection's URL, the bytes and what they decoded
// to.
int note_packet(lua_State* state) {
  around(state).packets.add(
      whole_at(state, 1),
      {lua_tonumber(state, 2), lua_toboolean(state, 3) != 0, std::string(bytes_at(state, 4)),
       std::string(bytes_at(state, 5)), std::string(optional_bytes_at(state, 6))});
  return 0;
}

// The rest.

int log(lua_State* state) {
  static LimitedLog limited(20, 200);
  limited.write(LogLevel::kInfo, bytes_at(state, 1));
  return 0;
}

int parse_url(lua_State* state) {
  push_value(state, url_value(parse_game_url(bytes_at(state, 1))));
  return 1;
}

// Gives a Lua file as UTF-8.
int read_source(lua_State* state) {
  constexpr std::uint64_t kMostBytes = 16 << 20;
  const std::string file(bytes_at(state, 1));
  const FileContent content = read_file(file, kMostBytes);
  if (!content.error.empty()) throw std::runtime_error("the adapter " + file + " " + content.error);
  Diagnostics problems;
  const std::optional<std::string> text = decode_text(content.bytes, file, problems);
  if (!text) throw std::runtime_error(to_string(problems.back()));
  return push_bytes(state, *text);
}

constexpr luaL_Reg kAll[] = {{"open", guarded<open>},
                             {"send", guarded<send>},
                             {"ask", guarded<ask>},
                             {"has_reached_server", guarded<has_reached_server>},
                             {"close", guarded<close>},
                             {"play", guarded<control<&AdapterSurroundings::play>>},
                             {"depart", guarded<control<&AdapterSurroundings::depart>>},
                             {"set", guarded<tell_brain<&BotBrains::set>>},
                             {"send_event", guarded<tell_brain<&BotBrains::send_event>>},
                             {"end_command", guarded<end_command>},
                             {"see", guarded<see>},
                             {"forget", guarded<forget>},
                             {"now", now},
                             {"began", began},
                             {"answered", guarded<timed<&Measurements::answered>>},
                             {"unanswered", guarded<timed<&Measurements::unanswered>>},
                             {"untimed", guarded<counted<&Measurements::untimed>>},
                             {"failed", guarded<counted<&Measurements::failed>>},
                             {"error", guarded<error>},
                             {"count", guarded<count>},
                             {"note_packet", guarded<note_packet>},
                             {"log", guarded<log>},
                             {"parse_url", guarded<parse_url>},
                             {"read_source", guarded<read_source>},
                             {nullptr, nullptr}};

}  // namespace
}  // namespace natives

void push_adapter_natives(lua_State* state, AdapterSurroundings& surroundings) {
  lua_newtable(state);
  lua_pushlightuserdata(state, &surroundings);
  luaL_setfuncs(state, natives::kAll, 1);
}

Value url_value(const GameUrl& url) {
  const std::string address = to_string(url.address);
  return json_object({{"url", url.scheme + "://" + address + url.path},
                      {"scheme", url.scheme},
                      {"address", address},
                      {"host", url.address.host},
                      {"port", static_cast<double>(url.address.port)},
                      {"path", url.path}});
}

}  // namespace brainyard::swarm
