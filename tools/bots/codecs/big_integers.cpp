#include "tools/bots/codecs/big_integers.hpp"

#include <fmt/core.h>

#include <cmath>
#include <functional>

#include "core/value/text.hpp"
#include "tools/bots/codecs/lua_values.hpp"

namespace brainyard::swarm {
namespace {

// In the registry: the FFI type, and two weak tables.
constexpr const char* kIdType = "swarm.id";
constexpr const char* kDigitsById = "swarm.digits";
constexpr const char* kIdsByDigits = "swarm.ids";
constexpr int kLuaCdata = 10;  // LuaJIT's type for FFI values, which lua.h does not name.
using Wide = __int128;

// The text lasts as long as the id.
std::optional<std::string_view> id_digits_at(lua_State* state, int index) {
  if (lua_type(state, index) != kLuaCdata) return std::nullopt;
  lua_getfield(state, LUA_REGISTRYINDEX, kDigitsById);
  lua_pushvalue(state, index);
  lua_rawget(state, -2);
  const auto digits = lua_isnil(state, -1) ? std::nullopt : std::optional(bytes_at(state, -1));
  lua_pop(state, 2);
  return digits;
}

void register_weak_table(lua_State* state, const char* name, const char* mode) {
  lua_newtable(state);
  lua_newtable(state);
  lua_pushstring(state, mode);
  lua_setfield(state, -2, "__mode");
  lua_setmetatable(state, -2);
  lua_setfield(state, LUA_REGISTRYINDEX, name);
}

int id_as_text(lua_State* state) { return push_bytes(state, id_digits_at(state, 1).value_or("")); }

int join_with_id(lua_State* state) {
  for (const int side : {1, 2}) {
    const std::optional<std::string_view> digits = id_digits_at(state, side);
    push_bytes(state, digits ? *digits : bytes_at(state, side));
  }
  lua_concat(state, 2);
  return 1;
}

struct Operand {
  long double number;  // It holds any 64-bit integer exactly.
  bool is_whole;

  Wide whole() const { return static_cast<Wide>(number); }
};

Operand operand_at(lua_State* state, int index) {
  if (const std::optional<Value> integer = big_integer_at(state, index))
    return {static_cast<long double>(integer->as_integer()), true};
  if (lua_type(state, index) != LUA_TNUMBER)
    throw std::runtime_error(fmt::format("cannot calculate with a {}", luaL_typename(state, index)));
  const double number = lua_tonumber(state, index);
  return {number, number == std::floor(number) && std::abs(number) <= 0x1p64};
}

// A result that is no 64-bit integer is an ordinary number.
int push_result(lua_State* state, long double number, bool is_whole) {
  if (!is_whole || number < -0x1p63L || number >= 0x1p64L) {
    lua_pushnumber(state, static_cast<double>(number));
  } else {
    push_value(state, number < 0 ? Value::integer(static_cast<std::int64_t>(number))
                                 : Value::unsigned_integer(static_cast<std::uint64_t>(number)));
  }
  return 1;
}

template <class Operation>
int calculate(lua_State* state) {
  const Operand a = operand_at(state, 1), b = operand_at(state, 2);
  return push_result(state, Operation()(a.number, b.number), a.is_whole && b.is_whole);
}

int negate(lua_State* state) { return push_result(state, -operand_at(state, 1).number, true); }

// As Lua's: the result has the sign of the divisor.
int take_remainder(lua_State* state) {
  const Operand a = operand_at(state, 1), b = operand_at(state, 2);
  long double rest = std::fmod(a.number, b.number);
  if (rest != 0 && (rest < 0) != (b.number < 0)) rest += b.number;
  return push_result(state, rest, a.is_whole && b.is_whole && b.number != 0);
}

// Rounding never carries a quotient up to a whole number, so math.floor(id / 2^32) is the id's high half.
int divide(lua_State* state) {
  const Operand a = operand_at(state, 1), b = operand_at(state, 2);
  const bool are_whole = a.is_whole && b.is_whole && b.number != 0;
  if (are_whole && a.whole() % b.whole() == 0) return push_result(state, a.number / b.number, true);
  const auto quotient = static_cast<double>(a.number / b.number);
  const bool was_carried = are_whole && quotient > 0 && static_cast<Wide>(quotient) > a.whole() / b.whole();
  lua_pushnumber(state, was_carried ? std::nextafter(quotient, 0.0) : quotient);
  return 1;
}

template <class Order>
int compare(lua_State* state) {
  lua_pushboolean(state, Order()(operand_at(state, 1).number, operand_at(state, 2).number));
  return 1;
}

}  // namespace

void prepare_big_integers(lua_State* state) {
  const luaL_Reg methods[] = {{"__tostring", id_as_text},
                              {"__concat", guarded<join_with_id>},
                              {"__add", guarded<calculate<std::plus<>>>},
                              {"__sub", guarded<calculate<std::minus<>>>},
                              {"__mul", guarded<calculate<std::multiplies<>>>},
                              {"__div", guarded<divide>},
                              {"__mod", guarded<take_remainder>},
                              {"__unm", guarded<negate>},
                              {"__lt", guarded<compare<std::less<>>>},
                              {"__le", guarded<compare<std::less_equal<>>>},
                              {nullptr, nullptr}};
  luaL_loadstring(state, "return require('ffi').metatype('struct { char unused; }', ...)");
  lua_newtable(state);
  luaL_setfuncs(state, methods, 0);
  lua_call(state, 1, 1);
  lua_setfield(state, LUA_REGISTRYINDEX, kIdType);
  register_weak_table(state, kIdsByDigits, "v");
  register_weak_table(state, kDigitsById, "k");
}

void push_big_integer(lua_State* state, const Value& integer) {
  const std::string digits = to_text(integer);
  lua_getfield(state, LUA_REGISTRYINDEX, kIdsByDigits);
  lua_getfield(state, -1, digits.c_str());
  if (lua_isnil(state, -1)) {
    lua_pop(state, 1);
    lua_getfield(state, LUA_REGISTRYINDEX, kIdType);
    lua_call(state, 0, 1);
    lua_getfield(state, LUA_REGISTRYINDEX, kDigitsById);
    lua_pushvalue(state, -2);
    push_bytes(state, digits);
    lua_rawset(state, -3);
    lua_pop(state, 1);
    lua_pushvalue(state, -1);
    lua_setfield(state, -3, digits.c_str());
  }
  lua_remove(state, -2);
}

// The C API cannot read an FFI value, but can ask for its text, such as "-5LL".
std::optional<Value> big_integer_at(lua_State* state, int index) {
  if (const auto digits = id_digits_at(state, index)) return parse_plain_integer(*digits);
  if (lua_type(state, index) != kLuaCdata || luaL_callmeta(state, index, "__tostring") == 0)
    return std::nullopt;
  const std::string_view text = bytes_at(state, -1);
  std::optional<Value> integer = parse_plain_integer(text.substr(0, text.find_first_of("UL")));
  lua_pop(state, 1);
  return integer;
}

}  // namespace brainyard::swarm
