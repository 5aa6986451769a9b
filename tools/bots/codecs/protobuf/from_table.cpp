#include <fmt/core.h>

#include <limits>

#include "core/value/text.hpp"
#include "tools/bots/codecs/lua_values.hpp"
#include "tools/bots/codecs/protobuf/tables.hpp"

namespace brainyard::swarm {
namespace {

namespace pb = google::protobuf;

// Sets a field to the Lua value at an index, or adds that value to a repeated field.
class FieldFiller {
 public:
  FieldFiller(lua_State* state, pb::Message& message, const pb::FieldDescriptor* field, int depth)
      : state_(state),
        message_(message),
        reflection_(*message.GetReflection()),
        field_(field),
        depth_(depth) {}

  void fill(int index) const {
    if (!field_->is_repeated()) return put(index);
    if (!lua_istable(state_, index)) refuse(index, "a table");
    const int top = lua_gettop(state_);
    if (field_->is_map()) {
      for (lua_pushnil(state_); lua_next(state_, index) != 0; lua_pop(state_, 1)) {
        pb::Message& entry = *reflection_.AddMessage(&message_, field_);
        FieldFiller(state_, entry, entry.GetDescriptor()->map_key(), depth_).put(top + 1);
        FieldFiller(state_, entry, entry.GetDescriptor()->map_value(), depth_).put(top + 2);
      }
      return;
    }
    const std::optional<std::size_t> length = list_length_at(state_, index);
    if (!length) refuse(index, "a list");
    for (std::size_t item = 1; item <= *length; ++item, lua_pop(state_, 1)) {
      lua_rawgeti(state_, index, static_cast<int>(item));
      put(top + 1);
    }
  }

 private:
  template <class Type>
  using Setter = void (pb::Reflection::*)(pb::Message*, const pb::FieldDescriptor*, Type) const;

  template <class Type>
  void store(Type value, Setter<Type> set, Setter<Type> add) const {
    (reflection_.*(field_->is_repeated() ? add : set))(&message_, field_, std::move(value));
  }

  void put(int index) const {
    using Field = pb::FieldDescriptor;
    using Is = pb::Reflection;
    switch (field_->cpp_type()) {
      case Field::CPPTYPE_INT32:
        return store(integer<std::int32_t>(index), &Is::SetInt32, &Is::AddInt32);
      case Field::CPPTYPE_INT64:
        return store(integer<std::int64_t>(index), &Is::SetInt64, &Is::AddInt64);
      case Field::CPPTYPE_UINT32:
        return store(integer<std::uint32_t>(index), &Is::SetUInt32, &Is::AddUInt32);
      case Field::CPPTYPE_UINT64:
        return store(integer<std::uint64_t>(index), &Is::SetUInt64, &Is::AddUInt64);
      case Field::CPPTYPE_DOUBLE:
        return store(number(index), &Is::SetDouble, &Is::AddDouble);
      case Field::CPPTYPE_FLOAT:
        return store(static_cast<float>(number(index)), &Is::SetFloat, &Is::AddFloat);
      case Field::CPPTYPE_BOOL:
        if (!lua_isboolean(state_, index)) refuse(index, "true or false");
        return store(lua_toboolean(state_, index) != 0, &Is::SetBool, &Is::AddBool);
      case Field::CPPTYPE_ENUM:
        return store(enum_number(index), &Is::SetEnumValue, &Is::AddEnumValue);
      case Field::CPPTYPE_STRING:
        return store(text(index), &Is::SetString, &Is::AddString);
      case Field::CPPTYPE_MESSAGE:
        if (!lua_istable(state_, index)) refuse(index, "a table");
        return fill_message(state_, index,
                            field_->is_repeated() ? *reflection_.AddMessage(&message_, field_)
                                                  : *reflection_.MutableMessage(&message_, field_),
                            depth_ + 1);
    }
  }

  [[noreturn]] void refuse(int index, std::string_view wanted) const {
    const int type = lua_type(state_, index);
    const bool is_shown = type != LUA_TTABLE && type != LUA_TFUNCTION;
    throw std::runtime_error(fmt::format("{} must be {}, not {}", field_->full_name(), wanted,
                                         is_shown ? shortened(to_json(value_at(state_, index)), 40)
                                                  : fmt::format("a {}", lua_typename(state_, type))));
  }

  template <class Integer>
  Integer integer(int index) const {
    using Range = std::numeric_limits<Integer>;
    const Value value = value_at(state_, index);
    if (value.as_number() == 0) return 0;
    if (!value.is_integer() || value.as_integer() < Range::min() || value.as_integer() > Range::max())
      refuse(index, fmt::format("an integer from {} to {}", Range::min(), Range::max()));
    return static_cast<Integer>(value.as_integer());
  }

  double number(int index) const {
    const Value value = value_at(state_, index);
    if (!value.is_number() && !value.is_big_int()) refuse(index, "a number");
    return value.to_double();
  }

  std::string text(int index) const {
    if (lua_type(state_, index) != LUA_TSTRING) refuse(index, "a string");
    const std::string_view bytes = bytes_at(state_, index);
    if (field_->type() == pb::FieldDescriptor::TYPE_STRING && !is_valid_utf8(bytes)) refuse(index, "UTF-8");
    return std::string(bytes);
  }

  int enum_number(int index) const {
    if (lua_type(state_, index) != LUA_TSTRING) return integer<std::int32_t>(index);
    const pb::EnumValueDescriptor* found =
        field_->enum_type()->FindValueByName(std::string(bytes_at(state_, index)));
    if (!found) refuse(index, "a name in " + field_->enum_type()->full_name());
    return found->number();
  }

  lua_State* state_;
  pb::Message& message_;
  const pb::Reflection& reflection_;
  const pb::FieldDescriptor* field_;
  int depth_;
};

const pb::FieldDescriptor* field_named_at(lua_State* state, int index, const pb::Descriptor& type) {
  const std::string name = to_text(value_at(state, index));
  if (const pb::FieldDescriptor* field = type.FindFieldByName(name)) return field;
  std::vector<std::string_view> names;
  names.reserve(type.field_count());
  for (int field = 0; field < type.field_count(); ++field) names.emplace_back(type.field(field)->name());
  throw std::runtime_error(
      fmt::format("{} has no field '{}'.{}", type.full_name(), name, suggest(name, names)));
}

}  // namespace

void fill_message(lua_State* state, int index, pb::Message& message, int depth) {
  check_nesting(state, depth);
  const pb::Descriptor& type = *message.GetDescriptor();
  const int top = lua_gettop(state);
  for (lua_pushnil(state); lua_next(state, index) != 0; lua_pop(state, 1)) {
    // A decoded message names the choice of each `oneof`, and may be sent back as it is.
    if (lua_type(state, top + 1) == LUA_TSTRING && type.FindOneofByName(lua_tostring(state, top + 1)))
      continue;
    const pb::FieldDescriptor* field = field_named_at(state, top + 1, type);
    const pb::OneofDescriptor* choice = field->real_containing_oneof();
    if (choice && message.GetReflection()->HasOneof(message, choice))
      throw std::runtime_error(fmt::format("{} takes one field, and was given two", choice->full_name()));
    FieldFiller(state, message, field, depth).fill(top + 2);
  }
}

}  // namespace brainyard::swarm
