// MessagePack, by libmpack. Text that is not UTF-8 is sent as binary.
#include <fmt/core.h>

#include <array>

#include "core/value/utf8.hpp"
#include "tools/bots/codecs/codecs.hpp"

extern "C" {
#include <mpack.h>
}
#undef bool  // mpack.h defines it for C89.

namespace brainyard::swarm {
namespace {

// The metatable of {bytes = ...} for binary, and of {type = ..., bytes = ...} for an extension.
constexpr const char* kMsgpackBytes = "swarm.msgpack_bytes";

class MsgpackWriter {
 public:
  explicit MsgpackWriter(lua_State* state) : state_(state) {}

  const std::string& bytes() const { return out_; }

  void write(int index, int depth) {
    if (lua_type(state_, index) == LUA_TSTRING) {
      const std::string_view text = bytes_at(state_, index);
      put(is_valid_utf8(text) ? mpack_pack_str(text.size()) : mpack_pack_bin(text.size()));
      out_ += text;
    } else if (lua_istable(state_, index)) {
      write_table(index, depth);
    } else {
      write_scalar(value_at(state_, index));
    }
  }

 private:
  void write_scalar(const Value& scalar) {
    if (scalar.is_null()) return put(mpack_pack_nil());
    if (scalar.is_bool()) return put(mpack_pack_boolean(scalar.is_true()));
    if (!scalar.is_integer()) return put(mpack_pack_float_fast(scalar.as_number()));
    if (scalar.as_integer() < -32) return write_negative(static_cast<std::int64_t>(scalar.as_integer()));
    put(scalar.as_integer() < 0 ? mpack_pack_sint(static_cast<std::int64_t>(scalar.as_integer()))
                                : mpack_pack_uint(static_cast<std::uint64_t>(scalar.as_integer())));
  }

  // libmpack 1.0.5 picks too few bytes for some of these: it writes -129 as 127.
  void write_negative(std::int64_t integer) {
    const int size_code = (integer < INT8_MIN) + (integer < INT16_MIN) + (integer < INT32_MIN);
    out_ += static_cast<char>(0xD0 + size_code);
    for (int byte = (1 << size_code) - 1; byte >= 0; --byte) out_ += static_cast<char>(integer >> 8 * byte);
  }

  void put(const mpack_token_t& token) {
    std::array<char, MPACK_MAX_TOKEN_LEN> bytes{};
    char* end = bytes.data();
    std::size_t room = bytes.size();
    mpack_tokbuf_t writer;
    mpack_tokbuf_init(&writer);
    mpack_write(&writer, &end, &room, &token);
    out_.append(bytes.data(), end);
  }

  void write_table(int index, int depth) {
    check_nesting(state_, depth);
    const int top = lua_gettop(state_);
    luaL_getmetatable(state_, kMsgpackBytes);
    const bool is_bytes = lua_getmetatable(state_, index) != 0 && lua_rawequal(state_, -1, -2) != 0;
    lua_settop(state_, top);
    if (is_bytes) return write_bytes(index);
    if (const std::optional<std::size_t> length = list_length_at(state_, index)) {
      put(mpack_pack_array(*length));
      for (std::size_t item = 1; item <= *length; ++item, lua_pop(state_, 1)) {
        lua_rawgeti(state_, index, static_cast<int>(item));
        write(top + 1, depth + 1);
      }
      return;
    }
    mpack_uint32_t count = 0;
    for (lua_pushnil(state_); lua_next(state_, index) != 0; lua_pop(state_, 1)) ++count;
    put(mpack_pack_map(count));
    for (lua_pushnil(state_); lua_next(state_, index) != 0; lua_pop(state_, 1)) {
      write(top + 1, depth + 1);
      write(top + 2, depth + 1);
    }
  }

  void write_bytes(int index) {
    lua_getfield(state_, index, "type");
    lua_getfield(state_, index, "bytes");
    const std::string_view bytes = bytes_at(state_, -1);
    const auto type = static_cast<std::uint8_t>(lua_tointeger(state_, -2));
    put(lua_isnil(state_, -2) ? mpack_pack_bin(bytes.size()) : mpack_pack_ext(0, bytes.size()));
    if (!lua_isnil(state_, -2)) out_.back() = static_cast<char>(type);  // libmpack refuses negative types.
    out_ += bytes;
    lua_pop(state_, 2);
  }

  lua_State* state_;
  std::string out_;
};

class MsgpackReader {
 public:
  MsgpackReader(lua_State* state, std::string_view bytes) : state_(state), rest_(bytes) {}

  std::size_t left() const { return rest_.size(); }

  void push_next(int depth) {
    if (depth >= kDeepestTable || !lua_checkstack(state_, 8))
      refuse(fmt::format("the value is more than {} deep", kDeepestTable));
    const mpack_token_t token = next();
    switch (token.type) {
      case MPACK_TOKEN_BOOLEAN:
        return lua_pushboolean(state_, static_cast<int>(mpack_unpack_boolean(token)));
      case MPACK_TOKEN_UINT:
        return push_value(state_, Value::unsigned_integer(mpack_unpack_uint(token)));
      case MPACK_TOKEN_SINT:
        return push_value(state_, Value::integer(mpack_unpack_sint(token)));
      case MPACK_TOKEN_FLOAT:
        return push_value(state_, Value::number(mpack_unpack_float_fast(token)));
      case MPACK_TOKEN_STR:
      case MPACK_TOKEN_BIN:
        push_bytes(state_, take(token.length));
        return;
      case MPACK_TOKEN_EXT:
        return push_extension(token);
      case MPACK_TOKEN_ARRAY:
        return push_array(token.length, depth);
      case MPACK_TOKEN_MAP:
        return push_entries(token.length, depth);
      default:
        return lua_pushnil(state_);
    }
  }

 private:
  [[noreturn]] static void refuse(const std::string& why) {
    throw std::runtime_error("from_msgpack: " + why);
  }

  void need(std::size_t bytes) const {
    if (bytes > rest_.size()) refuse("the data ends too soon");
  }

  std::string_view take(std::size_t count) {
    need(count);
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  mpack_token_t next() {
    need(1);
    const char* at = rest_.data();
    std::size_t left = rest_.size();
    mpack_tokbuf_t reader;
    mpack_tokbuf_init(&reader);
    mpack_token_t token{};
    const int status = mpack_read(&reader, &at, &left, &token);
    if (status != MPACK_OK) refuse(status == MPACK_EOF ? "the data ends too soon" : "a byte starts no value");
    rest_ = {at, left};
    return token;
  }

  void push_extension(const mpack_token_t& token) {
    lua_createtable(state_, 0, 2);
    lua_pushinteger(state_, static_cast<std::int8_t>(token.data.ext_type));
    lua_setfield(state_, -2, "type");
    push_bytes(state_, take(token.length));
    lua_setfield(state_, -2, "bytes");
    luaL_newmetatable(state_, kMsgpackBytes);
    lua_setmetatable(state_, -2);
  }

  void push_array(std::uint32_t length, int depth) {
    lua_createtable(state_, static_cast<int>(std::min(length, 1024U)), 0);
    bool has_null = false;
    for (std::uint32_t item = 0; item < length; ++item) {
      push_next(depth + 1);
      has_null = has_null || lua_isnil(state_, -1);
      lua_rawseti(state_, -2, static_cast<int>(item) + 1);
    }
    if (has_null) mark_as_list(state_, length);
  }

  void push_entries(std::uint32_t count, int depth) {
    lua_createtable(state_, 0, static_cast<int>(std::min(count, 1024U)));
    bool has_name = false;
    for (std::uint32_t entry = 0; entry < count; ++entry) {
      push_next(depth + 1);
      if (lua_isnil(state_, -1) || lua_rawequal(state_, -1, -1) == 0) refuse("a map's key is nil or NaN");
      push_next(depth + 1);
      has_name = has_name || (lua_type(state_, -2) == LUA_TSTRING && !lua_isnil(state_, -1));
      lua_rawset(state_, -3);
    }
    if (!has_name) mark_as_map(state_);
  }

  lua_State* state_;
  std::string_view rest_;
};

int encode_msgpack(lua_State* state) {
  MsgpackWriter writer(state);
  const int count = std::max(lua_gettop(state), 1);
  for (int index = 1; index <= count; ++index) writer.write(index, 0);
  return push_bytes(state, writer.bytes());
}

int decode_msgpack(lua_State* state) {
  const std::string_view bytes = bytes_at(state, 1);
  const double position = lua_isnoneornil(state, 2) ? 1 : lua_tonumber(state, 2);
  const bool inside = position >= 1 && position <= static_cast<double>(bytes.size());
  MsgpackReader reader(state, inside ? bytes.substr(static_cast<std::size_t>(position) - 1) : "");
  reader.push_next(0);
  lua_pushnumber(state, static_cast<double>(bytes.size() - reader.left() + 1));
  return 2;
}

// Takes the bytes, and a type if they are an extension.
int make_msgpack_bytes(lua_State* state) {
  bytes_at(state, 1);
  lua_settop(state, 2);
  lua_createtable(state, 0, 2);
  lua_insert(state, 1);
  lua_setfield(state, 1, "type");
  lua_setfield(state, 1, "bytes");
  luaL_newmetatable(state, kMsgpackBytes);
  lua_setmetatable(state, -2);
  return 1;
}

}  // namespace

const luaL_Reg kMsgpackFunctions[] = {{"to_msgpack", guarded<encode_msgpack>},
                                      {"from_msgpack", guarded<decode_msgpack>},
                                      {"msgpack_bytes", guarded<make_msgpack_bytes>},
                                      {nullptr, nullptr}};

}  // namespace brainyard::swarm
